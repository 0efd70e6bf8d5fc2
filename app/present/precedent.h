#pragma once

#include "app/workspace/incident_reading.h"

namespace stillgreen {

/// A run's error text: its summary and the last lines of its output.
[[nodiscard]] std::string errorOf(const Run& run);

/// The run whose output explains a verdict's trouble: the hung run or the bad one. Null for other reasons,
/// such as a missed run, where an older run's output would mislead.
[[nodiscard]] const Run* troubledRunOf(const LaneVerdict& verdict);

/// The lane's latest closed incident that resembles its present trouble. A failed run resembles one with the
/// same outcome and exit status and mostly the same words in its error. Other trouble needs the same reason.
/// The search goes back a year, or about 20,000 runs.
[[nodiscard]] Result<std::optional<Incident>> precedentOf(const Workspace& workspace,
                                                          const LaneVerdict& verdict, Instant asOf);

} // namespace stillgreen
