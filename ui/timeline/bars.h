#pragma once

#include "core/reconcile/lane.h"
#include "ui/timeline/time_scale.h"

namespace stillgreen::ui {

/// One run, or several of one outcome that touch on the screen.
struct Bar {
    /// Empty for a run that never ended. A success that fell short looks like one that was not published.
    std::optional<Outcome> outcome;
    double left = 0;
    double right = 0;
    bool instantaneous = false; ///< The bar is a single run with no start time, and so no length.
};

/// The runs in view, in the order in which to paint them: the worse later, so that a failure is
/// never hidden by a success in the same pixel. An unfinished run reaches to `until`, or to the
/// next run's start.
[[nodiscard]] std::vector<Bar> barsOf(const Lane& lane, const TimeScale& scale, Instant until);

/// The run that is drawn at `x`, or within a few pixels of it: the worst, and of those the nearest. May be
/// null.
[[nodiscard]] const Run* runAt(const Lane& lane, const TimeScale& scale, Instant until, double x);

/// The due times in view, by the schedule in force at each; none if they would be too close together to draw.
[[nodiscard]] std::vector<Instant> dueTimesOf(const Lane& lane, const TimeScale& scale);

/// The holidays in view, by the schedule in force as each ends; none if a day is narrower than a pixel.
[[nodiscard]] std::vector<Span> holidaysOf(const Lane& lane, const TimeScale& scale);

} // namespace stillgreen::ui
