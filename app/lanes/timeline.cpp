#include "app/lanes/timeline.h"

#include <algorithm>

namespace stillgreen {

Status Timeline::statusAt(Instant asOf, Instant now, const Zone& zone) const {
    const Snapshot* snapshot = workspace.snapshot();
    return {assess(fleet, asOf),
            {asOf, zone},
            workspace.name(),
            now,
            snapshot != nullptr ? std::optional(snapshot->scenario().asOf) : std::nullopt,
            {},
            workspace.readings()};
}

std::span<const LaneChange> Timeline::changesOf(const Lane& lane) const {
    const auto found = positions.find(&lane);
    return found != positions.end() ? history.lanes[found->second].changes : std::span<const LaneChange>();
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
    const Instant first = std::max(fleet->eventAfter(distantPast), asOf - openingReach);
    const Duration length = std::max<Duration>(asOf - std::min(first, asOf), std::chrono::minutes(20));
    return {asOf - length - length / 16, asOf + length / 8};
}

Result<Timeline> timelineOf(Workspace workspace, Instant from) {
    Timeline timeline{.fleet = std::make_shared<const Fleet>(),
                      .readFrom = workspace.ledger() != nullptr ? from : distantPast};
    if (workspace.hasLanes())
        timeline.fleet = TRY(workspace.fleet({timeline.readFrom, never}));
    timeline.history = historyOf(
        *timeline.fleet,
        std::max({timeline.readFrom, timeline.fleet->horizon, workspace.beginning(*timeline.fleet)}),
        never - tick);
    for (const LaneHistory& each : timeline.history.lanes)
        timeline.positions.emplace(each.lane.get(), timeline.positions.size());
    timeline.workspace = std::move(workspace);
    return timeline;
}

} // namespace stillgreen
