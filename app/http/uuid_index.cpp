#include "app/http/uuid_index.h"

#include "app/config/issued_secrets.h"
#include "app/config/revocations.h"

#include <algorithm>

namespace stillgreen::web {

Result<std::string> UuidIndex::laneOf(const std::string& uuid, std::uint64_t revision) {
    const Keyring::Keys keys = keyring_.keys();
    const std::string fingerprint = fingerprintOfUuid(uuid);
    const auto known = [&]() -> std::optional<std::string> {
        const std::scoped_lock lock(mutex_);
        const auto found = listing_.byFingerprint.find(fingerprint);
        if (listing_.keys != keys || listing_.revision < revision || found == listing_.byFingerprint.end())
            return std::nullopt;
        return clockNow() < found->second.until ? found->second.lane : "";
    };
    if (std::optional<std::string> lane = known())
        return std::move(*lane);
    // Anybody can cause a rebuild by sending an unknown UUID, so only one rebuild runs at a time.
    const std::scoped_lock turn(relisting_);
    if (std::optional<std::string> lane = known())
        return std::move(*lane);
    Listing fresh = TRY(list(keys, revision));
    {
        const std::scoped_lock lock(mutex_);
        std::swap(listing_, fresh);
    }
    return known().value_or("");
}

Result<UuidIndex::Listing> UuidIndex::list(Keyring::Keys keys, std::uint64_t revision) const {
    Listing listing{.keys = std::move(keys), .revision = revision};
    const Revocations revocations = TRY(Revocations::in(ledger_));
    // A former key may be in the configuration too, with a later end.
    const auto add = [&](const std::string& fingerprint, const std::string& lane, Instant keyEnds) {
        const Instant until = std::min(keyEnds, revocations.endOf(fingerprint));
        Entry& entry = listing.byFingerprint.try_emplace(fingerprint, Entry{lane, until}).first->second;
        entry.until = std::max(entry.until, until);
    };
    for (const std::string& lane : TRY(ledger_.laneIds()))
        for (const ReportingKey& each : *listing.keys)
            if (each.isForAllLanes())
                add(fingerprintOfUuid(revocations.uuidOf(lane, each.key)), lane, each.key.until());
    const std::string issuer = ownIssuer();
    for (const IssuedSecret& shared : TRY(sharedUuidsIn(ledger_, revocations)))
        if (shared.issuer != issuer)
            add(shared.fingerprint, shared.lane, shared.until);
    for (const Alias& alias : TRY(healthchecksUuidsIn(ledger_)))
        add(alias.identity.number, alias.lane, never);
    return listing;
}

} // namespace stillgreen::web
