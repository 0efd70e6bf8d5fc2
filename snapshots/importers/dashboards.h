#pragma once

#include "snapshots/importers/imported_file.h"

namespace stillgreen::importers {

/// Adds an event to each file that shows a dashboard. It needs all the files at once, since one may name the
/// tiles of another, and two dashboards of one system need different names.
[[nodiscard]] Result<void> addDashboardEvents(std::span<ImportedFile> files);

} // namespace stillgreen::importers
