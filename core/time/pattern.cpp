#include "core/time/pattern.h"

#include <algorithm>
#include <bit>

namespace stillgreen {
namespace {

using namespace std::chrono;

using enum Direction;

constexpr int none = -1;

bool hasNumber(NumberSet set, unsigned number) {
    return (set >> number & 1U) != 0;
}

/// The first member of `set` reached by going from `from`, inclusive, in `direction`; or `none`.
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
         hour = nearest(pattern.hours, hour + static_cast<int>(direction), direction)) {
        for (int minute = nearest(pattern.minutes, hour == startHour ? startMinute : edge, direction);
             minute != none;
             minute = nearest(pattern.minutes, minute + static_cast<int>(direction), direction)) {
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
    return hasNumber(pattern.months, unsigned{date.month()}) &&
           (pattern.years.none() || (yearIndex < pattern.years.size() && pattern.years[yearIndex]));
}

/// Whether `date` is the Monday to Friday nearest to day `target`. A month that is too short uses its last
/// day.
bool isWorkdayNearest(year_month_day date, int target) {
    const year_month month = date.year() / date.month();
    const local_days monthStart{month / 1};
    const local_days monthEnd{month / last};
    local_days found = std::min(monthStart + days(target - 1), monthEnd);
    if (weekday{found} == Saturday)
        found += days(found == monthStart ? 2 : -1);
    else if (weekday{found} == Sunday)
        found += days(found == monthEnd ? -2 : 1);
    return found == local_days{date};
}

/// Weeks are counted in elapsed time from noon to noon, as fugit counts them. While the clocks are
/// ahead of where they were at the start, a Tuesday therefore falls in the week before.
int weekNumber(const Zone& zone, local_days day) {
    const auto noonOf = [&](local_days each) {
        const LocalTime noon = each + 12h;
        return zone.periodAt(Instant{noon.time_since_epoch()}).toInstant(noon);
    };
    return static_cast<int>(floor<weeks>(noonOf(day) - noonOf(local_days{year{2019} / 1 / 1})).count()) + 1;
}

bool matchesWeekCycle(const Pattern& pattern, year_month_day date, weekday dayOfWeek) {
    return std::ranges::any_of(pattern.weekCycles, [&](const WeekCycle& cycle) {
        return weekday(cycle.weekday) == dayOfWeek &&
               (weekNumber(pattern.zone, local_days{date}) - cycle.remainder) % cycle.length == 0;
    });
}

bool matchesDay(const Pattern& pattern, year_month_day date, weekday dayOfWeek) {
    const unsigned number{date.day()};
    const unsigned fromEnd = unsigned{(date.year() / date.month() / last).day()} - number + 1;
    const NumberSet weekdays = pattern.weekdays | pattern.nthWeekdays.at((number - 1) / 7) |
                               pattern.nthLastWeekdays.at((fromEnd - 1) / 7);
    const bool byDay = hasNumber(pattern.days, number) || hasNumber(pattern.daysFromEnd, fromEnd) ||
                       (pattern.workdayNearest && isWorkdayNearest(date, *pattern.workdayNearest));
    const bool byWeekday =
        hasNumber(weekdays, dayOfWeek.c_encoding()) || matchesWeekCycle(pattern, date, dayOfWeek);
    if (pattern.eitherDayMatches)
        return byDay || byWeekday;
    return byDay && byWeekday;
}

/// The first match reached by going from `from`, inclusive, in `direction`. Clock changes are ignored.
std::optional<LocalTime> nearestMatch(const Pattern& pattern, LocalTime from, Direction direction) {
    // The rarest date, 29 February on a given weekday, comes within 40 years. A cycle of weeks can
    // make it rarer still.
    const years reach{pattern.weekCycles.empty() ? 41 : 400};
    const local_seconds start = direction == Forwards ? ceil<seconds>(from) : floor<seconds>(from);
    local_days day = floor<days>(start);
    const year startYear = year_month_day{day}.year();
    year earliest = startYear - reach;
    year latest = startYear + reach;
    if (pattern.years.any()) {
        earliest = std::min(startYear, year{Pattern::firstYear});
        latest = std::max(startYear, year{Pattern::lastYear});
    }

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

/// The zone's clocks never change by more than this.
constexpr days longestChange{1};

/// What is due in one period of a zone, once the clock changes at its ends are allowed for.
struct DueInPeriod {
    /// A due time that the change at the period's start has moved. It comes before all the others.
    std::optional<Instant> moved;
    /// The matches from `from` up to, but not including, `to` are due when the clocks show them.
    LocalTime from;
    LocalTime to;
};

/// The first due time from the start of `period` on, had the clocks not changed since the one before it.
std::optional<Instant> endOfWait(const Pattern& pattern, ZonePeriod period) {
    while (period.span.from > distantPast) {
        period = pattern.zone.periodAt(period.span.from - tick);
        const LocalTime end = period.toLocal(period.span.to);
        const auto previous = nearestMatch(pattern, end - tick, Backwards);
        if (!previous)
            break;
        if (period.toInstant(*previous) < period.span.from)
            continue;
        if (const auto next = nearestMatch(pattern, end, Forwards))
            return period.toInstant(*next);
        break;
    }
    return std::nullopt;
}

void allowForChangeAtStart(const Pattern& pattern, const ZonePeriod& period, DueInPeriod& due) {
    const ZonePeriod previous = pattern.zone.periodAt(period.span.from - tick);
    // The clocks were changed from `oldStart` to `newStart`.
    const LocalTime oldStart = previous.toLocal(period.span.from);
    const LocalTime newStart = period.toLocal(period.span.from);
    const auto firstSkipped = [&]() -> std::optional<LocalTime> {
        if (oldStart >= newStart)
            return std::nullopt;
        const auto match = nearestMatch(pattern, oldStart, Forwards);
        return match < newStart ? match : std::nullopt;
    };

    switch (pattern.clockRule) {
    case ClockRule::Follow:
    case ClockRule::Later: break;
    case ClockRule::Once:
    case ClockRule::Neither: due.from = std::max(newStart, oldStart); break;
    case ClockRule::CatchUp:
        due.from = std::max(newStart, oldStart);
        if (firstSkipped())
            due.moved = period.span.from;
        break;
    case ClockRule::Postpone:
        if (const auto skipped = firstSkipped())
            due.moved = previous.toInstant(*skipped);
        break;
    case ClockRule::KeepWait:
        if (const auto end = endOfWait(pattern, period); end >= period.span.from)
            due.moved = end;
        break;
    }
    if (due.moved)
        due.from = period.toLocal(*due.moved) + tick;
    if (due.moved >= period.span.to)
        due.moved.reset();
}

DueInPeriod dueIn(const Pattern& pattern, const ZonePeriod& period) {
    DueInPeriod due{.from = period.toLocal(period.span.from), .to = period.toLocal(period.span.to)};
    if (period.span.from > distantPast)
        allowForChangeAtStart(pattern, period, due);
    const bool leavesOutFirstTime = pattern.clockRule == ClockRule::Postpone ||
                                    pattern.clockRule == ClockRule::Later ||
                                    pattern.clockRule == ClockRule::Neither;
    if (leavesOutFirstTime && period.span.to < never)
        due.to = std::min(due.to, pattern.zone.toLocal(period.span.to));
    return due;
}

} // namespace

// `after` and `before` go through the zone one period at a time, since the offset is constant within a
// period. When no match is left they stop, unless a clock change is near enough to repeat some local times.

Instant Pattern::after(Instant instant) const {
    for (Instant from = instant + tick; from < never;) {
        const ZonePeriod period = zone.periodAt(from);
        const DueInPeriod due = dueIn(*this, period);
        if (due.moved >= from)
            return *due.moved;
        const auto match = nearestMatch(*this, std::max(period.toLocal(from), due.from), Forwards);
        if (match && *match < due.to)
            return period.toInstant(*match);
        if (!match && period.span.to - from > longestChange)
            break;
        from = period.span.to;
    }
    return never;
}

Instant Pattern::before(Instant instant) const {
    for (Instant from = instant - tick; from > distantPast;) {
        const ZonePeriod period = zone.periodAt(from);
        const DueInPeriod due = dueIn(*this, period);
        const auto match = nearestMatch(*this, std::min(period.toLocal(from), due.to - tick), Backwards);
        if (match >= due.from)
            return period.toInstant(*match);
        if (due.moved && *due.moved <= from)
            return *due.moved;
        if (!match && from - period.span.from > longestChange)
            break;
        from = period.span.from - tick;
    }
    return distantPast;
}

bool Pattern::canMatch() const {
    return nearestMatch(*this, local_days{year{firstYear} / 1 / 1}, Forwards).has_value();
}

} // namespace stillgreen
