#pragma once

#include "app/workspace/workspace.h"
#include "core/incidents/incidents.h"

namespace stillgreen {

/// Reads the incidents that were open at some time from `since` to `asOf`, for `lanes` or, if that is empty,
/// for all lanes. The result is sorted by lane id.
///
/// A ledger's lane is read back only to when it last certainly had no incident, so the cost follows the span
/// and the length of the incidents in it, and not the history before them. With `looksAhead`, each
/// `nextChange` also knows of events that are dated after `asOf`, as those of a fast clock are.
[[nodiscard]] Result<std::vector<LaneIncidents>> readIncidents(const Workspace& workspace, Instant since,
                                                               Instant asOf,
                                                               const std::vector<std::string>& lanes,
                                                               bool looksAhead = false);

} // namespace stillgreen
