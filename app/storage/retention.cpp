#include "app/storage/retention.h"

#include "app/notify/message_log.h"
#include "app/workspace/incident_reading.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

Retention readRetention(const json::Value& value) {
    const auto span = [](const json::Value& each) -> std::optional<Duration> {
        if (each.is(json::Kind::String) && each.string() == "forever")
            return std::nullopt;
        const Duration duration = each.duration();
        if (duration <= Duration::zero())
            each.refuse("a retention must be longer than zero", "Give a duration such as 90d, or forever.");
        return duration;
    };
    if (!value.is(json::Kind::Object))
        return {span(value), span(value)};
    value.allowKeys({"history", "audit"});
    const auto history = value.has("history") ? span(value.at("history")) : std::nullopt;
    return {history, value.has("audit") ? span(value.at("audit")) : history};
}

} // namespace

Retention retentionIn(const json::Value& root) {
    return root.maybe("retention", readRetention).value_or(Retention());
}

Result<Pruned> pruneKeepingIncidents(const Ledger& ledger, PruneTerms terms) {
    const Instant at = terms.horizon.at;
    if (at > TRY(ledger.horizon())) {
        for (const LaneIncidents& each : TRY(readIncidents(Workspace::of(ledger), at, at, {})))
            for (const Incident& incident : each.incidents)
                if (incident.isOpenAt(at))
                    terms.horizon.incidents.push_back(toCarry(incident, *each.lane));
    }
    return ledger.prune(terms);
}

Result<Pruned> applyRetention(const Ledger& ledger, const Retention& retention,
                              const notify::Settings& notifications, Instant now,
                              const std::stop_token& stop) {
    PruneTerms terms{.unusedEntries = true, .now = now, .stop = stop};
    if (retention.history)
        terms.horizon.at =
            std::min(now - *retention.history, TRY(notify::untoldSince(ledger, notifications, now)));
    if (retention.audit)
        terms.auditBefore = now - *retention.audit;
    return pruneKeepingIncidents(ledger, std::move(terms));
}

std::string prunedInWords(const Pruned& pruned) {
    std::vector<std::string> parts{counted(pruned.count(EventKind::Run), "run")};
    if (pruned.count(EventKind::Log) > 0)
        parts.push_back(counted(pruned.count(EventKind::Log), "log line"));
    parts.push_back(counted(pruned.count(EventKind::Dashboard), "dashboard"));
    if (const std::size_t others = pruned.total() - pruned.count(EventKind::Run) -
                                   pruned.count(EventKind::Log) - pruned.count(EventKind::Dashboard))
        parts.push_back(counted(others, "other event"));
    return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

} // namespace stillgreen
