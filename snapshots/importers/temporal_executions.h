#pragma once

#include "core/json/reader.h"
#include "snapshots/importers/imported_file.h"

namespace stillgreen::importers {

/// The id of the schedule that started a workflow execution. Empty if the execution names none. Throws a
/// Refusal.
[[nodiscard]] std::string scheduleOfExecution(const json::Value& execution);

/// Adds the runs of a list of Temporal's workflow executions. A workflow that is retried, or continues as
/// new, has several executions, which together are one run.
void readTemporalExecutions(const json::Value& list, ImportedFile& imported);

} // namespace stillgreen::importers
