#include "app/config/revocations.h"

#include <algorithm>

namespace stillgreen {

Result<Revocations> Revocations::in(const Ledger& ledger) {
    Revocations all;
    const Result<void> read = ledger.readAll(
        {EventKind::Revoke}, [&](const Event& event) { all.add(std::get<Revocation>(event)); });
    if (!read && read.error().code != ProblemCode::NoLedger)
        return fail(read.error());
    return all;
}

void Revocations::add(const Revocation& revocation) {
    const Instant end = revocation.from > revocation.at ? *revocation.from : distantPast;
    ends_[revocation.fingerprint] = std::min(end, endOf(revocation.fingerprint));
    if (!revocation.from)
        ++generations_[revocation.lane];
}

Instant Revocations::endOf(const std::string& fingerprint) const {
    const auto found = ends_.find(fingerprint);
    return found != ends_.end() ? found->second : never;
}

int Revocations::generationOf(const std::string& lane) const {
    const auto found = generations_.find(lane);
    return found != generations_.end() ? found->second : 0;
}

std::string Revocations::uuidOf(const std::string& lane, const PingKey& key) const {
    const auto found = generations_.find(lane);
    if (found == generations_.end())
        return key.uuidOf(lane, 0);
    // A ledger that was given only some of another's revocations may hold one of a later generation.
    for (int generation = found->second;; ++generation)
        if (std::string uuid = key.uuidOf(lane, generation); endOf(fingerprintOfUuid(uuid)) != distantPast)
            return uuid;
}

Result<std::vector<Alias>> healthchecksUuidsIn(const Ledger& ledger) {
    std::vector<Alias> aliases = TRY(ledger.aliases());
    std::erase_if(aliases, [](const Alias& alias) { return alias.identity.system != healthchecksSystem; });
    return aliases;
}

} // namespace stillgreen
