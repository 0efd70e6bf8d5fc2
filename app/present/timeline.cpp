#include "app/present/timeline.h"

#include <algorithm>

namespace stillgreen {

Status Timeline::statusAt(Instant asOf, Instant now, const Zone& zone) const {
    Status status = statusOf(workspace, assess(fleet, asOf), now, zone);
    status.knownFrom = workspace.knownFrom();
    return status;
}

std::span<const LaneChange> Timeline::changesOf(const Lane& lane) const {
    const auto found = positions.find(&lane);
    return found != positions.end() ? history.lanes[found->second].changes : std::span<const LaneChange>();
}

std::optional<Instant> Timeline::troubleSince(const Lane& lane, Instant asOf) const {
    const std::span<const LaneChange> changes = changesOf(lane);
    std::optional<Instant> since;
    for (auto next = std::ranges::upper_bound(changes, asOf, {}, &LaneChange::at); next != changes.begin();
         --next) {
        const auto [at, reason] = next[-1];
        if (reason && isTrouble(stateOf(*reason)))
            since = at;
        else if (reason != Reason::Paused)
            break;
    }
    return since;
}

Instant Timeline::stepAfter(Instant instant) const {
    Instant step = fleet->eventAfter(instant);
    for (const LaneHistory& lane : history.lanes)
        if (const auto next = std::ranges::upper_bound(lane.changes, instant, {}, &LaneChange::at);
            next != lane.changes.end())
            step = std::min(step, next->at);
    return step;
}

Instant Timeline::stepBefore(Instant instant) const {
    Instant step = fleet->eventBefore(instant);
    for (const LaneHistory& lane : history.lanes)
        if (const auto next = std::ranges::lower_bound(lane.changes, instant, {}, &LaneChange::at);
            next != lane.changes.begin())
            step = std::max(step, std::prev(next)->at);
    return step;
}

Span Timeline::openingView(Instant asOf) const {
    // If the last run is over a week old, the view ends at that run instead of showing an empty week.
    Instant last = distantPast;
    for (const LanePointer& lane : fleet->lanes)
        if (const std::span<const Run> runs = lane->runsAnchoredIn({distantPast, asOf + tick}); !runs.empty())
            last = std::max(last, runs.back().anchor());
    if (last > distantPast && last < asOf - openingReach)
        asOf = last;
    const Instant first = std::max(fleet->eventAfter(distantPast), asOf - openingReach);
    const Duration length = std::max<Duration>(asOf - std::min(first, asOf), std::chrono::minutes(20));
    return {asOf - length - length / 16, asOf + length / 8};
}

Timeline timelineOf(Workspace workspace, std::shared_ptr<const Fleet> fleet, Instant from,
                    const Timeline* earlier) {
    const Instant readFrom = workspace.ledger() != nullptr ? from : distantPast;
    History history = historyOf(
        *fleet, std::max({readFrom, fleet->horizon, workspace.beginning(*fleet), workspace.knownFrom()}),
        never - tick, {}, earlier != nullptr ? &earlier->history : nullptr);
    Timeline timeline{std::move(workspace), std::move(fleet), std::move(history), readFrom};
    for (const LaneHistory& each : timeline.history.lanes)
        timeline.positions.emplace(each.lane.get(), timeline.positions.size());
    return timeline;
}

} // namespace stillgreen
