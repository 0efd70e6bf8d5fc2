#include "snapshots/tables/schedulers.h"

#include "core/base/text.h"
#include "snapshots/tables/columns.h"

#include <fmt/format.h>

#include <cmath>

namespace stillgreen::tables {
namespace {

/// A data frame that has been through a column with gaps writes 1 as `1.0`.
std::optional<std::int64_t> wholeNumberIn(std::string_view text) {
    const auto number = parseNumber(text);
    return number >= 0 && number < 1e9 ? std::optional(std::int64_t{std::llround(*number)}) : std::nullopt;
}

/// SQL Server Agent keeps 02:05:00 as the number 20500.
std::string clockIn(const std::string& text) {
    const auto number = wholeNumberIn(text);
    return number ? fmt::format("{:02}:{:02}:{:02}", *number / 10'000, *number / 100 % 100, *number % 100)
                  : text;
}

} // namespace

SchedulerTable::SchedulerTable(const Row& header) : header_(header) {
    for (std::size_t column = 0; column < header.cells.size(); ++column)
        columns_.emplace(simplified(header.cells[column]), column);
    isAgents_ = columns_.contains("runstatus");
    isTaskSchedulers_ =
        columns_.contains("taskname") && columns_.contains("lastresult") && columns_.contains("lastruntime");

    if (isAgents_ && columns_.contains("rundate") && columns_.contains("runtime")) {
        *cell(header_, "rundate") = "start";
        cell(header_, "runtime")->clear();
        if (std::string* duration = cell(header_, "runduration"))
            *duration = "duration";
    }
    // Its status is only whether a task is ready, and its start and end are those of the schedule.
    for (std::string& heading : header_.cells)
        if (isTaskSchedulers_ && !isOneOf(simplified(heading), "hostname taskname lastresult lastruntime"))
            heading.clear();
}

std::string* SchedulerTable::cell(Row& row, std::string_view heading) const {
    const auto column = columns_.find(heading);
    return column != columns_.end() && column->second < row.cells.size() ? &row.cells[column->second]
                                                                         : nullptr;
}

bool SchedulerTable::makePlain(Row& row) const {
    std::string* const result = isTaskSchedulers_ ? cell(row, "lastresult") : nullptr;
    if (result == nullptr)
        return !isAgents_ || makeAgentRowPlain(row);
    if (isOneOf(*result, "267009 0x41301"))
        *result = "running";
    const bool hasNeverRun = isOneOf(*result, "267011 0x41303");
    return !hasNeverRun;
}

bool SchedulerTable::makeAgentRowPlain(Row& row) const {
    constexpr auto statuses = nameList("failed", "succeeded", "failed", "cancelled", "running");
    if (std::string* status = cell(row, "runstatus"))
        if (const auto code = wholeNumberIn(*status); code && *code < std::ssize(statuses))
            *status = statuses.at(*code);
    std::string* const date = cell(row, "rundate");
    if (const std::string* time = cell(row, "runtime"); date != nullptr && time != nullptr) {
        if (const auto day = wholeNumberIn(*date); day > 10'000'000)
            *date = std::to_string(*day).insert(6, "-").insert(4, "-");
        *date += ' ' + clockIn(*time);
        if (std::string* duration = cell(row, "runduration"))
            *duration = clockIn(*duration);
    }
    // Step 0 is the outcome of the whole job.
    const std::string* const step = cell(row, "stepid");
    return step == nullptr || wholeNumberIn(*step).value_or(0) == 0;
}

} // namespace stillgreen::tables
