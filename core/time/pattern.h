#pragma once

#include "core/time/zone.h"

#include <bitset>
#include <cstdint>
#include <vector>

namespace stillgreen {

/// A set of numbers from 0 to 63, one bit each.
using NumberSet = std::uint64_t;

inline constexpr NumberSet everyNumber = ~NumberSet{0};

constexpr NumberSet only(int number) {
    return NumberSet{1} << static_cast<unsigned>(number);
}

/// The way in which a search goes through time.
enum class Direction : int { Backwards = -1, Forwards = 1 };

/// What a scheduler does when the clocks skip some times (a gap) or show them twice (a repeat).
enum class ClockRule {
    /// A skipped time is not due, and a repeated time is due the first time.
    Once,
    /// A skipped time is due as the gap ends, and a repeated time is due the first time.
    CatchUp,
    /// A skipped time is not due, and a repeated time is due both times.
    Follow,
    /// The first skipped time is due late by the length of the gap, and nothing is due before it. A
    /// repeated time is due the second time.
    Postpone,
    /// The wait from one due time to the next is measured as if the clocks did not change during it.
    KeepWait,
    /// A skipped time is not due, and a repeated time is due the second time.
    Later,
    /// Neither a skipped time nor a repeated one is due.
    Neither,
};

/// One weekday in every `length`th week. Week 1 starts on Tuesday, 1 January 2019.
struct WeekCycle {
    int weekday = 0; ///< 0 is Sunday.
    int length = 1;
    int remainder = 0; ///< A week matches if its number modulo `length` is this.
};

/// A set of wall-clock times: what a cron or an OnCalendar expression means.
struct Pattern {
    static constexpr int firstYear = 1970;
    static constexpr int lastYear = 2199;

    NumberSet seconds = only(0);
    NumberSet minutes = only(0);
    NumberSet hours = only(0);

    NumberSet days = 0;
    NumberSet daysFromEnd = 0;         ///< 1 is the last day of the month.
    std::optional<int> workdayNearest; ///< The Monday to Friday nearest to this day, in the same month.

    NumberSet weekdays = 0;                     ///< 0 is Sunday.
    std::array<NumberSet, 5> nthWeekdays{};     ///< The month's first to fifth such weekday.
    std::array<NumberSet, 5> nthLastWeekdays{}; ///< Like `nthWeekdays`, counted from the month's end.
    std::vector<WeekCycle> weekCycles;

    bool eitherDayMatches = false; ///< A date needs to match only the day or the weekday, and not both.

    NumberSet months = everyNumber;
    std::bitset<lastYear - firstYear + 1> years; ///< Bit 0 is `firstYear`. No bit set means every year.

    ClockRule clockRule = ClockRule::Once;
    Zone zone;

    /// The first match after `instant`, or `never`.
    Instant after(Instant instant) const;

    /// The last match before `instant`, or `distantPast`.
    Instant before(Instant instant) const;

    /// Whether any date matches, in any year.
    bool canMatch() const;
};

} // namespace stillgreen
