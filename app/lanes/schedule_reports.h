#pragma once

#include "app/present/report.h"
#include "app/present/status.h"

namespace stillgreen {

/// A report of a schedule's due times, each in the schedule's zone and in UTC.
[[nodiscard]] Report report(const Schedule& schedule, const std::vector<Instant>& times);

/// Each lane's settings and next due time, and its ping URL unless `pingUrlOf` is empty.
[[nodiscard]] Report laneListReport(const Status& status,
                                    const std::function<std::string(std::string_view lane)>& pingUrlOf);

} // namespace stillgreen
