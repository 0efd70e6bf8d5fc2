#pragma once

#include "app/workspace/workspace.h"

namespace stillgreen {

/// The observations of each dashboard that are in force at some time from `from` to `to`, oldest first.
[[nodiscard]] std::vector<Dashboard> dashboardsDuring(const Fleet& fleet, Instant from, Instant to);

/// Leaves in `dashboards` only the tiles that are about the lanes `ids`, which are sorted. A dashboard keeps
/// its finding on those lanes at `asOf`.
[[nodiscard]] Result<void> keepTilesAbout(std::span<const std::string> ids, std::span<Dashboard> dashboards,
                                          const Workspace& workspace, Instant asOf);

} // namespace stillgreen
