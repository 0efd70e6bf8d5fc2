#include "app/config/issued_secrets.h"

#include "core/base/secrets.h"
#include "core/ledger/decoder.h"

#include <algorithm>

#include <sys/utsname.h>

namespace stillgreen {
namespace {

/// The part of an issuer that belongs to the configuration folder. It outlasts a container's host name.
std::string issuerPrefix() {
    return sha256(keptSecret("server.id").value_or("")).substr(0, 16) + '/';
}

/// Stores a new event for each shared UUID whose end `endOf` changes.
Result<void> changeEndsOfUuids(const Ledger& ledger,
                               const std::function<Instant(const IssuedSecret&, const Revocations&)>& endOf) {
    const Revocations revocations = TRY(Revocations::in(ledger));
    const Instant now = clockNow();
    std::vector<Event> events;
    for (const IssuedSecret& shared : TRY(sharedUuidsIn(ledger, revocations))) {
        const Instant until = endOf(shared, revocations);
        if (std::max(until, now) == std::max(shared.until, now))
            continue;
        IssuedSecret changed = shared;
        changed.at = now;
        changed.until = std::max(until, now);
        if (until > shared.until)
            changed.issuer = ownIssuer();
        events.emplace_back(std::move(changed));
    }
    if (!events.empty())
        TRY(ledger.append(std::move(events), now));
    return {};
}

} // namespace

std::string ownIssuer() {
    utsname system{};
    ::uname(&system);
    return issuerPrefix() + system.nodename;
}

Result<bool> isSharedLink(const Ledger& ledger, std::string_view pass, const std::string& lane, Instant now) {
    std::vector<IssuedSecret> links;
    TRY(ledger.transact(Store::Access::Read, [&](Store& store) {
        store.eventsAbout(EventKind::Link, std::array{lane}, StoredEventDecoder().into(links));
    }));
    const auto last =
        std::ranges::find(links.rbegin(), links.rend(), sha256(pass), &IssuedSecret::fingerprint);
    return last != links.rend() && now < last->until && last->issuer != ownIssuer();
}

Result<std::vector<IssuedSecret>> sharedUuidsIn(const Ledger& ledger, const Revocations& revocations) {
    std::map<std::string, IssuedSecret> last;
    const Result<void> read = ledger.readAll({EventKind::Uuid}, [&](const Event& event) {
        const auto& shared = std::get<IssuedSecret>(event);
        last.insert_or_assign(shared.fingerprint, shared);
    });
    if (!read && read.error().code != ProblemCode::NoLedger)
        return fail(read.error());
    std::vector<IssuedSecret> current;
    for (auto& [fingerprint, shared] : last)
        if (shared.generation >= revocations.generationOf(shared.lane))
            current.push_back(std::move(shared));
    return current;
}

Result<void> shareUuids(const Ledger& ledger, const PingKey& key, std::vector<std::string> lanes) {
    if (lanes.empty() || !PingKey::fromEnvironment().empty())
        return {};
    const Revocations revocations = TRY(Revocations::in(ledger));
    std::set<std::string> known;
    for (const IssuedSecret& shared : TRY(sharedUuidsIn(ledger, revocations)))
        if (shared.until == never)
            known.insert(shared.fingerprint);

    std::ranges::sort(lanes);
    IssuedSecret issued{.kind = EventKind::Uuid, .at = clockNow(), .issuer = ownIssuer()};
    std::vector<Event> events;
    for (const std::string& lane : TRY(emptyIfAbsent(ledger.laneIds(lanes)))) {
        issued.lane = lane;
        issued.fingerprint = fingerprintOfUuid(revocations.uuidOf(lane, key));
        issued.generation = revocations.generationOf(lane);
        if (!known.contains(issued.fingerprint))
            events.emplace_back(issued);
    }
    if (!events.empty())
        TRY(ledger.append(std::move(events), issued.at));
    return {};
}

Result<void> endSharedUuids(const Ledger& ledger, Instant until) {
    return changeEndsOfUuids(ledger, [&](const IssuedSecret& shared, const Revocations&) {
        return std::min(shared.until, until);
    });
}

Result<void> updateSharedUuids(const Ledger& ledger, std::span<const PingKey> keys, bool mayShorten) {
    const std::string prefix = issuerPrefix();
    return changeEndsOfUuids(ledger, [&](const IssuedSecret& shared, const Revocations& revocations) {
        Instant byKeys = distantPast;
        for (const PingKey& key : keys)
            if (fingerprintOfUuid(revocations.uuidOf(shared.lane, key)) == shared.fingerprint)
                byKeys = std::max(byKeys, key.until());
        return mayShorten && shared.issuer.starts_with(prefix) ? byKeys : std::max(byKeys, shared.until);
    });
}

} // namespace stillgreen
