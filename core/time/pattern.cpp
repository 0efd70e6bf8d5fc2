#include "core/time/pattern.h"

#include <bit>

namespace stillgreen {
namespace {

using namespace std::chrono;

enum Direction : int { Backwards = -1, Forwards = 1 };

constexpr int none = -1;

bool contains(NumberSet set, unsigned number) {
    return (set >> number & 1U) != 0;
}

/// The member of `set` that is `from`, or else nearest beyond it.
int nearest(NumberSet set, int from, Direction direction) {
    if (from < 0)
        return none;
    set &= direction == Forwards ? ~(only(from) - 1) : only(from + 1) - 1;
    if (set == 0)
        return none;
    return direction == Forwards ? std::countr_zero(set) : 63 - std::countl_zero(set);
}

std::optional<seconds> nearestTimeOfDay(const Pattern& pattern, seconds from, Direction direction) {
    const hh_mm_ss start{from};
    const int startHour = static_cast<int>(start.hours().count());
    const int startMinute = static_cast<int>(start.minutes().count());
    const int startSecond = static_cast<int>(start.seconds().count());
    const int edge = direction == Forwards ? 0 : 59;

    for (int hour = nearest(pattern.hours, startHour, direction); hour != none;
         hour = nearest(pattern.hours, hour + direction, direction)) {
        for (int minute = nearest(pattern.minutes, hour == startHour ? startMinute : edge, direction);
             minute != none; minute = nearest(pattern.minutes, minute + direction, direction)) {
            const bool atStart = hour == startHour && minute == startMinute;
            if (const int second = nearest(pattern.seconds, atStart ? startSecond : edge, direction);
                second != none)
                return hours(hour) + minutes(minute) + seconds(second);
        }
    }
    return std::nullopt;
}

bool matchesMonth(const Pattern& pattern, year_month_day date) {
    const auto yearIndex = static_cast<std::size_t>(int{date.year()} - Pattern::firstYear);
    return contains(pattern.months, unsigned{date.month()}) &&
           (pattern.years.none() || (yearIndex < pattern.years.size() && pattern.years[yearIndex]));
}

bool matchesDay(const Pattern& pattern, year_month_day date, weekday dayOfWeek) {
    const unsigned number{date.day()};
    const unsigned fromEnd = unsigned{(date.year() / date.month() / last).day()} - number + 1;
    const NumberSet weekdays = pattern.weekdays | pattern.nthWeekdays.at((number - 1) / 7) |
                               (fromEnd <= 7 ? pattern.lastWeekdays : 0);
    const bool byDay = contains(pattern.days, number) || contains(pattern.daysFromEnd, fromEnd);
    const bool byWeekday = contains(weekdays, dayOfWeek.c_encoding());
    return pattern.eitherDayMatches ? byDay || byWeekday : byDay && byWeekday;
}

/// The match at `from`, or else nearest beyond it, on a clock that never changes.
std::optional<LocalTime> nearestMatch(const Pattern& pattern, LocalTime from, Direction direction) {
    // The rarest date, 29 February on a given weekday, comes within 40 years.
    const years reach{41};
    const local_seconds start = direction == Forwards ? ceil<seconds>(from) : floor<seconds>(from);
    local_days day = floor<days>(start);
    const year startYear = year_month_day{day}.year();
    const year earliest =
        pattern.years.any() ? std::min(startYear, year{Pattern::firstYear}) : startYear - reach;
    const year latest =
        pattern.years.any() ? std::max(startYear, year{Pattern::lastYear}) : startYear + reach;

    for (seconds time = start - day;; time = direction == Forwards ? 0s : days(1) - 1s) {
        const year_month_day date{day};
        if (date.year() < earliest || date.year() > latest)
            return std::nullopt;
        if (!matchesMonth(pattern, date)) {
            const year_month month = date.year() / date.month();
            day = direction == Forwards ? local_days{month / last} : local_days{month / 1};
        } else if (matchesDay(pattern, date, weekday{day})) {
            if (const auto found = nearestTimeOfDay(pattern, time, direction))
                return day + *found;
        }
        day += days(static_cast<int>(direction));
    }
}

/// What the clocks showed as `period` began, had they not been changed.
LocalTime unchangedStart(const Zone& zone, const ZonePeriod& period) {
    return zone.periodAt(period.span.from - tick).toLocal(period.span.from);
}

bool isDueAsGapEnds(const Pattern& pattern, const ZonePeriod& period) {
    if (!pattern.dueAfterGap || period.span.from == distantPast)
        return false;
    const LocalTime gapStart = unchangedStart(pattern.zone, period);
    const LocalTime gapEnd = period.toLocal(period.span.from);
    return gapStart < gapEnd && nearestMatch(pattern, gapStart, Forwards).value_or(gapEnd) < gapEnd;
}

/// The first reading in `period` that counts, which leaves out a repeated hour unless it is due again.
LocalTime firstCounted(const Pattern& pattern, const ZonePeriod& period) {
    const LocalTime start = period.toLocal(period.span.from);
    if (pattern.dueAgainInRepeat || period.span.from == distantPast)
        return start;
    return std::max(start, unchangedStart(pattern.zone, period));
}

} // namespace

// Both searches go through the zone one period at a time, since within a period the clock is plain.

Instant Pattern::after(Instant instant) const {
    for (Instant from = instant + tick; from < never;) {
        const ZonePeriod period = zone.periodAt(from);
        if (from == period.span.from && isDueAsGapEnds(*this, period))
            return from;
        const auto match =
            nearestMatch(*this, std::max(period.toLocal(from), firstCounted(*this, period)), Forwards);
        if (!match)
            break;
        if (period.toInstant(*match) < period.span.to)
            return period.toInstant(*match);
        from = period.span.to;
    }
    return never;
}

Instant Pattern::before(Instant instant) const {
    for (Instant from = instant - tick; from > distantPast;) {
        const ZonePeriod period = zone.periodAt(from);
        const auto match = nearestMatch(*this, period.toLocal(from), Backwards);
        if (!match)
            break;
        if (*match >= firstCounted(*this, period))
            return period.toInstant(*match);
        if (isDueAsGapEnds(*this, period))
            return period.span.from;
        from = period.span.from - tick;
    }
    return distantPast;
}

bool Pattern::canMatch() const {
    return nearestMatch(*this, local_days{year{firstYear} / 1 / 1}, Forwards).has_value();
}

} // namespace stillgreen
