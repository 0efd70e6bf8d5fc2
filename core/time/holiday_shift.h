#pragma once

#include "core/time/holidays.h"
#include "core/time/pattern.h"

#include <functional>

namespace stillgreen {

/// Applies holidays to a schedule's due times. It refers to its arguments, and is meant for one search.
class HolidayShift {
public:
    /// Gives the nearest due time past an instant in the search's direction, as if there were no holidays. It
    /// gives `never` or `distantPast` if there is none.
    using Plain = std::function<Instant(Instant)>;

    HolidayShift(const Holidays& holidays, OnHoliday rule, const Zone& zone, Direction direction, Plain plain)
        : holidays_(holidays), rule_(rule), zone_(zone), forwards_(direction == Direction::Forwards),
          plain_(std::move(plain)) {}

    /// The nearest due time past `instant`, once those on holidays are dropped or moved.
    Instant nearest(Instant instant) const;

private:
    Instant none() const { return forwards_ ? never : distantPast; }
    bool isPast(Instant later, Instant instant) const {
        return forwards_ ? later > instant : later < instant;
    }
    Instant nearer(Instant one, Instant other) const { return isPast(one, other) ? other : one; }

    Instant nearestUnmoved(Instant instant) const;
    Instant nearestMovedTo(Day target, Instant instant) const;
    Instant nearestMoved(Day holiday, Day target, Instant instant) const;

    const Holidays& holidays_;
    OnHoliday rule_;
    const Zone& zone_;
    bool forwards_;
    Plain plain_;
};

} // namespace stillgreen
