#pragma once

#include "app/workspace/live_incidents.h"
#include "core/incidents/channel_log.h"
#include "core/reconcile/dashboard_judge.h"

namespace stillgreen::notify {

/// Compares the dashboards of `fleet` with the lanes of `incidents`. The fleet's own lanes are not used.
[[nodiscard]] DashboardComparison compareDashboards(const Fleet& fleet, const LiveIncidents& incidents,
                                                    Instant now);

/// An alert for each dashboard that is false green. It goes on from one of `earlier`, or from a notice that a
/// channel has been sent. Otherwise it opens when the false green began.
[[nodiscard]] Result<std::vector<Alert>> dashboardAlerts(const Workspace& workspace,
                                                         const LiveIncidents& incidents,
                                                         std::span<const Alert> earlier,
                                                         std::span<const Notice> announced, Instant now);

} // namespace stillgreen::notify
