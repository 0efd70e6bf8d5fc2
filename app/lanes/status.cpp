#include "app/lanes/status.h"

#include "snapshots/diagnostic/from_assessment.h"
#include "snapshots/diagnostic/writer.h"

#include <algorithm>

namespace stillgreen {

std::vector<const LaneVerdict*> Status::troubleFirst() const {
    std::vector<const LaneVerdict*> lanes;
    lanes.reserve(assessment.lanes.size());
    for (const LaneVerdict& verdict : assessment.lanes)
        lanes.push_back(&verdict);
    std::ranges::stable_sort(lanes, {}, &LaneVerdict::state);
    return lanes;
}

Result<Status> statusOf(const Workspace& workspace, const StatusQuery& query) {
    const Instant asOf = workspace.instant(query.asOf, query.now);
    const auto fleet = TRY(workspace.fleet({asOf, asOf, query.lanes}));

    Status status{assess(fleet, asOf, query.lanes), {asOf, query.zone}, workspace.name(), query.now};
    status.readings = workspace.readings();
    if (const Snapshot* snapshot = workspace.snapshot()) {
        status.takenAt = snapshot->scenario().asOf;
        status.falseGreen = historyOf(*fleet, workspace.beginning(*fleet), asOf, query.lanes).falseGreen;
    }
    return status;
}

Result<std::string> exportSnapshot(const Workspace& workspace, Instant asOf) {
    if (const Snapshot* own = workspace.snapshot();
        own != nullptr && own->scenario().summary.observedAt <= asOf)
        return snapshotText(*own, asOf);
    const auto fleet = TRY(workspace.fleet({asOf, asOf}));
    return snapshotText(TRY(snapshotOf(assess(fleet, asOf))), asOf);
}

} // namespace stillgreen
