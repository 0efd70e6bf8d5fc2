#pragma once

#include "core/time/schedule.h"

namespace stillgreen::importers {

/// The timing of a job that is due at `anchor`, and at every whole `period` before and after it. `every`
/// cannot say that, since it counts from the last run. Empty unless the period is a whole number of seconds.
[[nodiscard]] std::optional<Timing> anchoredInterval(Instant anchor, Duration period);

} // namespace stillgreen::importers
