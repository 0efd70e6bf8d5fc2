#pragma once

#include "app/workspace/reports/report.h"
#include "app/workspace/status.h"

/// Parts that several reports share.
namespace stillgreen {

[[nodiscard]] Json laneJson(const LaneVerdict& verdict, const Times& times);
[[nodiscard]] Json toJson(const FalseGreen& falseGreen);

[[nodiscard]] Line stateLine(Reason reason);

/// `08:15 to 09:10 (55 min): docs-build and weekly-report`
[[nodiscard]] std::vector<std::string> falseGreenInWords(std::span<const FalseGreen> spans,
                                                         const Times& times);

[[nodiscard]] Json toJson(const Reading& reading);
void addReading(Page& page, const Reading& reading);

/// A row for each object of `objects`, with a column for each of `keys`.
[[nodiscard]] std::string csvOf(const Json& objects, std::span<const std::string_view> keys);

} // namespace stillgreen
