#pragma once

#include "core/base/names.h"
#include "core/time/zone.h"

#include <span>

namespace stillgreen {

/// A date. It names a span of time only together with a Zone.
using Day = std::chrono::local_days;

/// Reads `2026-12-25`.
[[nodiscard]] Result<Day> parseDay(std::string_view text);
[[nodiscard]] std::string formatDay(Day day);
[[nodiscard]] inline Day dayOf(Instant instant, const Zone& zone) {
    return std::chrono::floor<std::chrono::days>(zone.toLocal(instant));
}

/// The most days in one list of holidays.
inline constexpr std::size_t maxHolidays = 20'000;

/// Sorts `days` and removes repeats. Refuses more than `maxHolidays`.
[[nodiscard]] Result<std::vector<Day>> listOfDays(std::vector<Day> days);

/// What becomes of a due time on a holiday. It is dropped, or it moves to the same time on the next or the
/// previous working day.
enum class OnHoliday { Skip, Next, Previous };

constexpr auto namesOf(OnHoliday /*tag*/) {
    return nameList("skip", "next", "previous");
}

/// The holidays of one or more lists. A cheap, immutable value that any thread may use.
class Holidays {
public:
    Holidays() = default;

    /// The holidays of one list after it was changed to `days` at `at`. A day that had begun by then stays a
    /// holiday, so that tidying a list makes no past run missing.
    [[nodiscard]] Holidays changedTo(std::span<const Day> days, Instant at) const;
    /// Adds the holidays of another list.
    void add(const Holidays& other);

    bool isEmpty() const { return lists_.empty(); }
    bool contains(Day day, const Zone& zone) const;
    /// Whether `day` is a Monday to Friday that is no holiday.
    bool isWorkingDay(Day day, const Zone& zone) const;
    /// The first and the last day that may be a holiday. There must be one.
    std::pair<Day, Day> range() const;

private:
    struct Entry {
        Day day;
        Instant removedAt = never;
    };

    std::vector<std::shared_ptr<const std::vector<Entry>>> lists_; ///< Each is sorted by day, and not empty.
};

} // namespace stillgreen
