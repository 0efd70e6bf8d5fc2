// The dialect `temporal`: the cron strings and calendars of Temporal's schedules.

#include "core/base/text.h"
#include "core/time/cron_dialects.h"

namespace stillgreen::cron {
namespace {

constexpr Field temporalYearField{"year", 2000, 2100};

void readTemporalYears(std::string_view list, Pattern& pattern) {
    if (list == "*")
        return;
    for (const std::string_view item : split(list, ",")) {
        const Range range = temporalYearField.range(item, "-");
        for (int year = range.first; year <= range.last; year += range.step)
            pattern.years.set(year - Pattern::firstYear);
    }
}

/// Temporal means to run a repeated time twice, and does so west of Greenwich. Elsewhere it runs it only the
/// second time, and a job that also runs in the hour before may get either time. Only what it is sure to run
/// is due.
ClockRule temporalClockRule(NumberSet hours) {
    const bool hasAdjacentHours = (hours & hours << 1U) != 0;
    return hasAdjacentHours ? ClockRule::Neither : ClockRule::Later;
}

} // namespace

Pattern readTemporal(std::string_view expression, const Zone& zone) {
    std::vector<std::string_view> fields =
        words(expression.starts_with('@') ? expandMacro(expression) : expression);
    if (fields.size() < 5 || fields.size() > 7)
        refuseFieldCount(fields.size(), "5 to 7");
    if (fields.size() == 5)
        fields.emplace_back("*");
    if (fields.size() == 6)
        fields.insert(fields.begin(), "0");

    Pattern pattern{.seconds = secondsField.set(fields[0], "-"),
                    .minutes = minuteField.set(fields[1], "-"),
                    .hours = hourField.set(fields[2], "-"),
                    .days = dayField.set(fields[3], "-"),
                    .weekdays = withSundayAsZero(dayOfWeekField.set(fields[5], "-")),
                    .months = monthField.set(fields[4], "-"),
                    .zone = zone};
    readTemporalYears(fields[6], pattern);
    pattern.clockRule = temporalClockRule(pattern.hours);
    return pattern;
}

} // namespace stillgreen::cron
