#include "app/present/status.h"

#include "app/workspace/dashboard_reading.h"
#include "core/base/transformed.h"

#include <algorithm>

namespace stillgreen {

bool isPausedInTrouble(const LaneVerdict& verdict, Instant asOf) {
    return verdict.reason == Reason::Paused &&
           (isTrouble(stateOf(verdict.butForPause)) || !lastResultLooksGreen(*verdict.lane, asOf));
}

std::vector<const LaneVerdict*> Status::troubleFirst() const {
    auto lanes = transformed(assessment.lanes, [](const LaneVerdict& verdict) { return &verdict; });
    std::ranges::stable_sort(lanes, {}, &LaneVerdict::state);
    return lanes;
}

Status statusOf(const Workspace& workspace, Assessment assessment, Instant now, const Zone& zone) {
    const Times times{assessment.asOf, zone};
    Status status{std::move(assessment), times, workspace.name(), now};
    status.readings = workspace.readings();
    if (const Snapshot* snapshot = workspace.snapshot())
        status.takenAt = snapshot->scenario().asOf;
    return status;
}

Result<Status> statusOf(const Workspace& workspace, const StatusQuery& query) {
    const Instant asOf = workspace.instant(query.asOf, query.now);
    const LedgerQuery ledgerQuery{asOf, asOf, query.lanes};
    auto fleet = TRY(workspace.fleet(ledgerQuery));
    // Tiles bear on the naive answer only where there is a choice of dashboards.
    if (fleet->dashboardsAt(asOf).size() > 1)
        fleet = TRY(withOtherLanes(workspace, fleet, ledgerQuery));
    Status status = statusOf(workspace, assess(fleet, asOf, query.lanes), query.now, query.zone);
    if (workspace.snapshot() != nullptr)
        status.falseGreen = historyOf(*fleet, workspace.beginning(*fleet), asOf, query.lanes).falseGreen;
    return status;
}

Result<Status> statusOf(Follower& follower, const StatusQuery& query,
                        std::optional<std::size_t> mostInTrouble) {
    const Workspace workspace = TRY(follower.workspace());
    if (workspace.ledger() != nullptr && !query.asOf && query.lanes.empty()) {
        // If the ledger was pruned beyond the present, fall through to the ordinary read, which reports that.
        if (Assessment live = TRY(follower.assessNow(mostInTrouble)); live.fleet->horizon <= query.now)
            return statusOf(workspace, std::move(live), query.now, query.zone);
    }
    return statusOf(workspace, query);
}

} // namespace stillgreen
