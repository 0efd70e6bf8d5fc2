// The dialect `prefect`: cron as the Python library croniter reads it, with Prefect's own handling of clock
// changes.

#include "core/base/text.h"
#include "core/time/cron_dialects.h"

#include <fmt/format.h>

namespace stillgreen::cron {
namespace {

constexpr std::size_t prefectDayIndex = 2;
constexpr std::size_t prefectWeekdayIndex = 4;

Pattern readWithStarAt(std::vector<std::string_view> fields, std::size_t index, const Zone& zone) {
    fields.at(index) = "*";
    return readAirflow(fmt::to_string(fmt::join(fields, " ")), zone);
}

/// Prefect's `day_or: false` stands beside the expression. Here it is an `&` after the weekday.
Pattern readWithDayRule(std::string_view expression, const Zone& zone) {
    std::vector<std::string_view> fields = words(expression);
    if (fields.size() <= prefectWeekdayIndex || !fields[prefectWeekdayIndex].ends_with('&'))
        return readAirflow(expression, zone);
    fields[prefectWeekdayIndex].remove_suffix(1);
    const Pattern byDay = readWithStarAt(fields, prefectWeekdayIndex, zone);
    Pattern pattern = readWithStarAt(fields, prefectDayIndex, zone);
    pattern.days = byDay.days;
    pattern.daysFromEnd = byDay.daysFromEnd;
    pattern.workdayNearest = byDay.workdayNearest;
    return pattern;
}

} // namespace

/// Prefect moves a skipped time an hour back or an hour on, depending on its version of Python. So that time
/// is not due.
Pattern readPrefect(std::string_view expression, const Zone& zone) {
    Pattern pattern = readWithDayRule(expression, zone);
    pattern.clockRule = ClockRule::Once;
    return pattern;
}

} // namespace stillgreen::cron
