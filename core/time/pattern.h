#pragma once

#include "core/time/zone.h"

#include <bitset>
#include <cstdint>

namespace stillgreen {

/// The numbers 0 to 63, as bits.
using NumberSet = std::uint64_t;

inline constexpr NumberSet everyNumber = ~NumberSet{0};

constexpr NumberSet only(int number) {
    return NumberSet{1} << static_cast<unsigned>(number);
}

/// A set of wall-clock times: what a cron or an OnCalendar expression means.
struct Pattern {
    static constexpr int firstYear = 1970;
    static constexpr int lastYear = 2199;

    NumberSet seconds = only(0);
    NumberSet minutes = only(0);
    NumberSet hours = only(0);

    NumberSet days = 0;
    NumberSet daysFromEnd = 0;              ///< 1 is the last day of the month.
    NumberSet weekdays = 0;                 ///< 0 is Sunday.
    NumberSet lastWeekdays = 0;             ///< The month's last such weekday.
    std::array<NumberSet, 5> nthWeekdays{}; ///< The month's first to fifth such weekday.
    bool eitherDayMatches = false;          ///< The day or the weekday suffices, rather than both.

    NumberSet months = everyNumber;
    std::bitset<lastYear - firstYear + 1> years; ///< From `firstYear`. None means every year.

    bool dueAfterGap = false;      ///< A time that the clocks skip is due when the gap ends.
    bool dueAgainInRepeat = false; ///< A time that the clocks repeat is due both times.
    Zone zone;

    /// The first match after `instant`, or `never`.
    Instant after(Instant instant) const;

    /// The last match before `instant`, or `distantPast`.
    Instant before(Instant instant) const;

    /// Whether any date matches, in any year.
    bool canMatch() const;
};

} // namespace stillgreen
