#include "app/sources/healthchecks_pings.h"

#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"
#include "snapshots/importers/foreign_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace stillgreen::sources {
namespace {

/// The URL prefix of an imported run, by which the keyword rule recognises it.
constexpr std::string_view carriedLink = "healthchecks:";

Run runOfPing(const json::Value& ping, const std::string& type, const std::string& lane) {
    const Instant at = ping.at("date").instant();
    Run run{.lane = lane,
            .id = asciiLower(ping.textAt("rid")),
            .url = fmt::format("{}pings/{}", carriedLink, importers::idAt(ping, "n")),
            .via = "ping"};
    if (type == "start") {
        run.startedAt = at;
        return run;
    }
    run.endedAt = at;
    if (const auto seconds = ping.maybe("duration", &json::Value::number); seconds >= 0 && seconds < 1e7)
        run.startedAt = at - std::chrono::round<Duration>(std::chrono::duration<double>(*seconds));
    if (type == "success") {
        run.outcome = Outcome::Success;
        run.exitCode = 0;
    } else if (type != "fail") {
        run.summary = fmt::format("Healthchecks says {}.", inQuotes(type));
    }
    return run;
}

bool showsTrouble(const std::string& lane, const LaneSettings& settings, std::span<const Run> runs,
                  Instant now) {
    std::vector<Event> events(runs.begin(), runs.end());
    events.emplace_back(Declaration{lane, now, settings});
    const Fleet fleet = orRefuse(fleetFrom(std::move(events)));
    return isTrouble(judge(*fleet.lanes.front(), now).state());
}

} // namespace

/// An end ping carries its duration, so a start is needed only if nothing has ended or replaced it.
std::vector<Run> runsOfPings(const json::Value& pings, const std::string& lane) {
    std::vector<Run> runs;
    std::set<std::string> laterIds;
    bool hasLaterFailure = false;
    pings.forEachItem([&](const json::Value& ping) {
        const std::string type = importers::wordAt(ping, "type");
        if (isOneOf(type, "log ign"))
            return;
        Run run = runOfPing(ping, type, lane);
        const bool isLastOfItsId = laterIds.insert(run.id).second;
        const bool isOpen = isLastOfItsId && !(run.id.empty() && hasLaterFailure);
        hasLaterFailure = hasLaterFailure || (run.endedAt && run.outcome == Outcome::Failed);
        if (run.endedAt || isOpen)
            runs.push_back(std::move(run));
    });
    return runs;
}

bool checkIsDown(const json::Value& check) {
    const std::string status = importers::wordAt(check, "status");
    return !status.empty() && !isOneOf(status, "new up grace started paused");
}

std::optional<Run> runForStatus(const json::Value& check, const std::string& lane,
                                const LaneSettings& settings, std::span<const Run> runs, Instant now) {
    const std::optional<Instant> lastPing = check.maybe("last_ping", &json::Value::instant);
    std::optional<Instant> lastEnd;
    for (const Run& run : runs)
        lastEnd = std::max(lastEnd, run.endedAt);
    Run run{.lane = lane, .url = fmt::format("{}status", carriedLink), .via = "ping"};

    if (lastPing && !lastEnd && isOneOf(importers::wordAt(check, "status"), "up grace")) {
        run.endedAt = lastPing;
        run.outcome = Outcome::Success;
        run.summary = "Healthchecks had this check up, and no longer listed the ping that made it so.";
    } else if (checkIsDown(check) && !showsTrouble(lane, settings, runs, now)) {
        // The run is dated just after the last result, so that any later good ping clears the failure.
        const std::optional<Instant> last = std::max(lastPing, lastEnd);
        run.endedAt = last ? *last + tick : now;
        run.summary = fmt::format("Healthchecks called this check {} when it was moved in.",
                                  inQuotes(check.textAt("status")));
    } else {
        return std::nullopt;
    }
    // An id keeps the run from being taken for the end of an open start.
    run.id = fmt::format("healthchecks-{}", run.endedAt->time_since_epoch().count());
    return run;
}

void fitToEarlierImport(std::vector<Run>& runs, const Lane& known) {
    std::erase_if(runs, [&](const Run& run) {
        return std::ranges::any_of(known.runs(), [&](const Run& stored) {
            if (!run.endedAt)
                return stored.startedAt == run.startedAt;
            return stored.url == run.url && stored.endedAt == run.endedAt;
        });
    });

    // An end with no id closes a start only if it has no start of its own.
    std::vector<Run> closings;
    for (const Run& open : known.runs()) {
        if (open.endedAt || !open.id.empty() || !open.url.starts_with(carriedLink))
            continue;
        Run* next = nullptr;
        for (Run& run : runs) {
            const bool mayFollow = run.id.empty() && run.endOrNever() > open.anchor();
            if (mayFollow && (next == nullptr || run.anchor() < next->anchor()))
                next = &run;
        }
        if (next == nullptr)
            continue;
        // Healthchecks rounds a duration, so the start that follows from it is not exact.
        if (next->endedAt && (!next->startedAt || *next->startedAt < open.anchor() + std::chrono::seconds(1)))
            next->startedAt.reset();
        else
            closings.push_back({.lane = next->lane,
                                .endedAt = next->anchor() - tick,
                                .outcome = Outcome::Skipped,
                                .url = open.url,
                                .summary = "A new start replaced it.",
                                .via = "ping"});
    }
    runs.insert(runs.end(), closings.begin(), closings.end());
}

} // namespace stillgreen::sources
