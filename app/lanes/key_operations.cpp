#include "app/config/issued_secrets.h"
#include "app/config/revocations.h"
#include "app/lanes/operations.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// Ends the UUIDs from Healthchecks by `until`, and returns how many of them still worked. Empty if the usual
/// ledger is not there. One that was named has to be.
Result<std::optional<std::size_t>> endHealthchecksUuids(const Ledger& ledger, Instant until, Instant now) {
    const Result<std::vector<Alias>> aliases = healthchecksUuidsIn(ledger);
    if (!aliases && aliases.error().code == ProblemCode::NoLedger && ledger.path() == Ledger::usualPath())
        return std::nullopt;
    if (!aliases)
        return fail(aliases.error());
    const Revocations known = TRY(Revocations::in(ledger));
    std::set<std::string> working;
    std::vector<Event> events;
    for (const Alias& alias : *aliases) {
        const std::string& fingerprint = alias.identity.number;
        const Instant end = known.endOf(fingerprint);
        if (now < end && working.insert(fingerprint).second && until < end)
            events.emplace_back(Revocation{alias.lane, now, fingerprint, until});
    }
    if (!events.empty())
        TRY(ledger.append(std::move(events), now));
    return working.size();
}

struct RotateKey {
    Duration keep{0};
};

struct Rotation {
    std::string ledger;
    std::optional<std::size_t> carried; ///< How many UUIDs from Healthchecks it ended. Empty with no ledger.
    Instant until;
};

Page rotationPage(const Rotation& rotation, bool isKept) {
    const auto& [ledger, carried, until] = rotation;
    std::vector<Line> lines{
        fmt::format("The new ping key is in {}. A running server takes it at once.", PingKey::path()),
        isKept ? fmt::format("The old key, and each lane's old URL, work until {}.", formatInstant(until))
               : "The old key, and each lane's old URL, no longer work."};
    if (!carried)
        lines.emplace_back(
            fmt::format("There is no ledger at {}, so no UUID from Healthchecks was ended. If the server's "
                        "ledger has any, run this again with --db.",
                        ledger),
            Tone::Warning);
    else if (*carried == 0)
        lines.emplace_back(fmt::format("No UUID from Healthchecks was working in {}.", ledger));
    else
        lines.emplace_back(fmt::format("That includes {} from Healthchecks, on every server of {}.",
                                       counted(*carried, "UUID"), ledger));
    lines.emplace_back("`stillgreen lane list --urls` shows the new URLs.");
    return Page().paragraph(std::move(lines));
}

Result<Rotation> rotateKey(const RotateKey& request, const Context& context) {
    Rotation rotation{.ledger = context.ledger.path(), .until = context.now() + request.keep};
    TRY(PingKey::requireKept());
    // The ledger comes first, since it is the likelier to fail, and then nothing has changed.
    rotation.carried = TRY(endHealthchecksUuids(context.ledger, rotation.until, context.now()));
    TRY(endSharedUuids(context.ledger, rotation.until));
    TRY(PingKey::rotate(rotation.until, context.now()));
    return rotation;
}

Reply showRotation(const Rotation& rotation, const RotateKey& request, const Options& /*options*/) {
    return {{[&] { return rotationPage(rotation, request.keep > Duration::zero()); },
             [&]() -> Json {
                 return {{"file", PingKey::path()},
                         {"oldKeyWorksUntil", toJson(rotation.until)},
                         {"healthchecksUuids", rotation.carried ? Json(*rotation.carried) : Json()}};
             }}};
}

Operation keyRotateOperation() {
    return {.name = "key rotate",
            .summary = "Replace the ping key, and keep the old one working for a time.",
            .details =
                "Run it as the user that the server runs as, and on its ledger. No earlier key, and no "
                "UUID from\nHealthchecks, outlasts --keep, so `--keep 0s` ends them all.",
            .example = "stillgreen key rotate --keep 7d",
            .parameters = {{&RotateKey::keep,
                            "--keep",
                            "DURATION",
                            "How long jobs may go on using the old key.",
                            {},
                            Presence::Required}},
            .run = answeredBy(rotateKey, showRotation),
            .usesClock = true};
}

/// One for each id that the lane has had, since each has a UUID, and one for each UUID from Healthchecks.
Result<std::vector<Event>> revocationsOf(const Lane& lane, const PingKey& key, const Ledger& ledger,
                                         Instant now) {
    const Revocations known = TRY(Revocations::in(ledger));
    std::set<std::string> ids(lane.formerIds().begin(), lane.formerIds().end());
    ids.insert(lane.id());
    std::vector<Event> events;
    for (const std::string& id : ids)
        events.emplace_back(Revocation{id, now, fingerprintOfUuid(known.uuidOf(id, key))});
    for (const Alias& alias : TRY(healthchecksUuidsIn(ledger)))
        if (ids.contains(alias.lane))
            events.emplace_back(Revocation{alias.lane, now, alias.identity.number, now});
    return events;
}

struct RevokeUrl {
    std::string lane;
};

struct NewPingUrl {
    std::string lane;
    std::string url;
};

Result<NewPingUrl> revokeUrl(const RevokeUrl& request, const Context& context) {
    const Ledger& ledger = context.ledger;
    const Instant now = context.now();
    const auto fleet = TRY(Workspace::of(ledger).fleet(
        {.from = now, .to = now, .lanes = {request.lane}, .withoutSources = true}));
    const Lane& lane = *fleet->lane(request.lane);
    const PingKey key = TRY(PingKey::load());
    TRY(ledger.append(TRY(revocationsOf(lane, key, ledger, now)), now));
    TRY(shareUuids(ledger, key, {lane.firstId()}));
    const std::string uuid = TRY(Revocations::in(ledger)).uuidOf(lane.firstId(), key);
    return NewPingUrl{lane.id(), pingUrl(context.options.server, uuid)};
}

Report report(const NewPingUrl& made) {
    return {
        [&] {
            return Page().paragraph(
                {fmt::format("The old URLs of {} no longer work, on any server. Its new URL is:", made.lane),
                 made.url, "Whoever has a key can still report for it, until that key is rotated."});
        },
        [&]() -> Json {
            return {{"lane", made.lane}, {"pingUrl", made.url}};
        }};
}

Operation keyRevokeOperation() {
    return {.name = "key revoke",
            .summary = "End one lane's ping URL at once, and show its new one.",
            .details =
                "It also ends the lane's UUID from Healthchecks. Other lanes' URLs, and the keys, stay "
                "as they are.",
            .example = "stillgreen key revoke backup --server https://green.example.com",
            .parameters = {{&RevokeUrl::lane, "LANE", "", "The lane's id.", {}, Presence::Required}},
            .run = answeredBy(revokeUrl),
            .reach = {Place::Server, Role::Editor, nullptr, [](const std::any&) { return true; }},
            .usesClock = true,
            .endpoint = {.access = Endpoint::Access::Writes, .grant = Grant::Runs}};
}

} // namespace

Operations keyOperations() {
    return {keyRotateOperation(), keyRevokeOperation()};
}

} // namespace stillgreen
