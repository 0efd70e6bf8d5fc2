#include "core/time/holiday_shift.h"

#include <algorithm>

namespace stillgreen {

Instant HolidayShift::nearestUnmoved(Instant instant) const {
    for (Instant due = plain_(instant); due != none();) {
        const Day day = dayOf(due, zone_);
        if (!holidays_.contains(day, zone_))
            return due;
        const Instant edge =
            forwards_ ? zone_.instantOf(day + std::chrono::days(1)) - tick : zone_.instantOf(day);
        due = plain_(isPast(edge, due) ? edge : due);
    }
    return none();
}

/// The nearest due time past `instant` among those that move from `holiday` to `target`.
Instant HolidayShift::nearestMoved(Day holiday, Day target, Instant instant) const {
    const Span span{zone_.instantOf(holiday), zone_.instantOf(holiday + std::chrono::days(1))};
    // On a day on which the clocks change, times of day are not in the order of their instants.
    const auto isPlainDay = [&](Day day) {
        return zone_.instantOf(day + std::chrono::days(1)) - zone_.instantOf(day) == std::chrono::days(1);
    };
    const bool keepsOrder = isPlainDay(holiday) && isPlainDay(target);

    Instant due = forwards_ ? span.from - tick : span.to;
    if (keepsOrder && dayOf(instant, zone_) == target)
        due = instant + (span.from - zone_.instantOf(target));
    Instant best = none();
    while (span.contains(due = plain_(due))) {
        const Instant moved = zone_.instantOf(zone_.toLocal(due) + (target - holiday));
        if (isPast(moved, instant))
            best = nearer(best, moved);
        if (keepsOrder && best != none())
            break;
    }
    return best;
}

/// The nearest due time past `instant` among those that move to the working day `target`.
Instant HolidayShift::nearestMovedTo(Day target, Instant instant) const {
    const std::chrono::days towardsHoliday(rule_ == OnHoliday::Next ? -1 : 1);
    Instant best = none();
    for (Day day = target + towardsHoliday; !holidays_.isWorkingDay(day, zone_); day += towardsHoliday)
        if (holidays_.contains(day, zone_))
            best = nearer(best, nearestMoved(day, target, instant));
    return best;
}

Instant HolidayShift::nearest(Instant instant) const {
    Instant best = nearestUnmoved(instant);
    if (rule_ == OnHoliday::Skip)
        return best;

    // A due time moves at most past a weekend beyond the first or the last holiday.
    auto [first, last] = holidays_.range();
    const Day from = dayOf(instant, zone_);
    const Day to = dayOf(best, zone_);
    first = std::max(first - std::chrono::days(3), forwards_ ? from : to);
    last = std::min(last + std::chrono::days(3), forwards_ ? to : from);
    for (Day day = forwards_ ? first : last; first <= day && day <= last;
         day += std::chrono::days(forwards_ ? 1 : -1)) {
        const Instant moved = holidays_.isWorkingDay(day, zone_) ? nearestMovedTo(day, instant) : none();
        if (moved != none())
            return nearer(best, moved);
    }
    return best;
}

} // namespace stillgreen
