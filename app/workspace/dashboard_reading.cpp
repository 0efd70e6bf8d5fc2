#include "app/workspace/dashboard_reading.h"

#include <algorithm>

namespace stillgreen {

Result<std::shared_ptr<const Fleet>> withOtherLanes(const Workspace& workspace,
                                                    std::shared_ptr<const Fleet> fleet,
                                                    const LedgerQuery& ledgerQuery) {
    if (workspace.ledger() == nullptr || ledgerQuery.lanes.empty() ||
        std::ranges::all_of(fleet->dashboards, &Tiles::empty, &Dashboard::tiles))
        return fleet;
    const auto all = TRY(workspace.fleet({ledgerQuery.to, ledgerQuery.to}));
    const auto joined = std::make_shared<Fleet>(*fleet);
    joined->lanes.clear();
    std::ranges::set_union(fleet->lanes, all->lanes, std::back_inserter(joined->lanes), {}, &Lane::id,
                           &Lane::id);
    return joined;
}

Result<FleetHistory> readDashboardHistory(const Workspace& workspace, const LedgerQuery& ledgerQuery) {
    auto fleet = TRY(withOtherLanes(workspace, TRY(workspace.fleet(ledgerQuery)), ledgerQuery));
    return dashboardHistoryOf(workspace, std::move(fleet), ledgerQuery);
}

FleetHistory dashboardHistoryOf(const Workspace& workspace, std::shared_ptr<const Fleet> fleet,
                                const LedgerQuery& ledgerQuery) {
    const Instant first = fleet->dashboards.empty() ? never : fleet->dashboards.front().observedAt;
    const Instant known = std::min(std::max({first, fleet->horizon, workspace.knownFrom()}), ledgerQuery.to);
    History history = historyOf(*fleet, std::max(ledgerQuery.from, known), ledgerQuery.to, ledgerQuery.lanes);
    return {std::move(fleet), std::move(history), known > ledgerQuery.from};
}

} // namespace stillgreen
