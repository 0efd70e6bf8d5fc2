#pragma once

#include "app/notify/composing.h"
#include "app/notify/settings.h"
#include "app/workspace/live_incidents.h"

/// Makes the alerts that channels are told of: from incidents, stale decisions and requests for approval.
namespace stillgreen::notify {

/// An alert for each incident. The alerts point into `incidents`, and are valid until it is next updated.
[[nodiscard]] std::vector<Alert> laneAlerts(const LiveIncidents& incidents, Instant now);

/// An alert for each stale decision and each pending request for approval, if a route takes their topic. A
/// decision that is among `earlier` keeps its opening time. No source is probed.
[[nodiscard]] Result<std::vector<Alert>> decisionAlerts(const Workspace& workspace, const Settings& settings,
                                                        std::span<const Alert> earlier, Instant now);

/// The overall standing and the dashboards, for a message that is written at `times`.
[[nodiscard]] Result<MessageContext> contextOf(const Ledger& ledger, const LiveIncidents& incidents,
                                               const Times& times);

} // namespace stillgreen::notify
