#pragma once

#include "core/events/events.h"

#include <functional>
#include <span>

namespace stillgreen {

/// Calls `visit` once for each run that one lane's `reports` describe, with the positions of its
/// reports. Reports with one id belong together. Without ids, in time order, a bare end closes the
/// newest open bare start. Of identical reports only the first is named.
void groupReports(std::span<const Run> reports,
                  const std::function<void(std::span<const std::size_t>)>& visit);

/// The run that a group describes, whatever its order: the earliest start and the worst end.
[[nodiscard]] Run mergeReports(std::span<const Run> reports, std::span<const std::size_t> group);

/// Both steps, for a caller who needs only the runs.
[[nodiscard]] std::vector<Run> runsFrom(std::span<const Run> reports);

} // namespace stillgreen
