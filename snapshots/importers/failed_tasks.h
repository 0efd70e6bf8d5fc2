#pragma once

#include "snapshots/importers/imported_file.h"

#include <span>

namespace stillgreen::importers {

/// Turns a success into a failure if any of the files lists a failed task of that run. Airflow judges a run
/// by its last tasks alone, so a clean-up task that always runs hides a failure before it.
void failRunsWithFailedTasks(std::span<ImportedFile> files);

} // namespace stillgreen::importers
