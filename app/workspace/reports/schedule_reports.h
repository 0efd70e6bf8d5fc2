#pragma once

#include "app/workspace/reports/report.h"
#include "app/workspace/status.h"

namespace stillgreen {

/// Due times, in the schedule's zone and in UTC.
[[nodiscard]] Report report(const Schedule& schedule, const std::vector<Instant>& times);

/// Each lane's settings and next due time.
[[nodiscard]] Report laneListReport(const Status& status);

} // namespace stillgreen
