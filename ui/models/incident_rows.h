#pragma once

#include "app/lanes/listing.h"
#include "app/notify/notifications.h"
#include "ui/models/row_model.h"

namespace stillgreen::ui {

/// Which incidents the user wants to see, and how.
struct IncidentView {
    /// It is applied to each incident's lane as if that were still in the incident's trouble. `onlyProblems`
    /// keeps the open incidents.
    LaneFilter filter;
    Grouping grouping = Grouping::None;
    std::optional<Instant> lookedAt; ///< What opened, changed or closed after this is marked as new.
};

struct ListedIncident {
    const LaneIncidents* lane = nullptr;
    const Incident* incident = nullptr; ///< Null for the heading of a group.
};

struct IncidentRows {
    std::vector<ListedIncident> listed;
    std::vector<RowModel::Row> rows; ///< One for each of `listed`. An incident's key is its id.
};

/// Lists the open incidents in the order of the triage, and then the closed ones, newest first. The result
/// points into `list`. `notifications` is null if they are not known.
[[nodiscard]] IncidentRows incidentRowsOf(const IncidentList& list, const Status& status,
                                          const notify::Notifications* notifications,
                                          const IncidentView& view);

[[nodiscard]] std::span<const notify::Notification>
notificationsAbout(const Incident& incident, const notify::Notifications& notifications);

} // namespace stillgreen::ui
