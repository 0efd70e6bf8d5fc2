#pragma once

#include "core/base/files.h"
#include "core/time/holidays.h"

namespace stillgreen {

/// The days that an iCalendar file's all-day events cover.
struct CalendarDays {
    /// Recurring events are followed through these years, so that reading a file again gives the same days.
    static constexpr std::chrono::year firstYear{2000};
    static constexpr std::chrono::year lastYear{2099};

    std::vector<Day> days; ///< Sorted, with no repeats.
    /// The titles of the events that were left out because they have a time of day.
    std::vector<std::string> timedEvents;
};

/// Reads an `.ics` file. It is refused if it is cut short, if an event's dates cannot be read, or if it has
/// no all-day event.
[[nodiscard]] Result<CalendarDays> readCalendarFile(const Input& file);

} // namespace stillgreen
