#pragma once

#include "core/time/zone.h"

#include <vector>

namespace stillgreen::ui {

/// Maps the time in view to the pixels of the timeline's column.
struct TimeScale {
    static constexpr Duration shortest = std::chrono::minutes(2);
    static constexpr Duration longest = std::chrono::days(730);

    Span view;
    double left = 0;
    double width = 1;

    Duration length() const { return view.to - view.from; }

    /// The x coordinate of `instant`. It is clamped to just outside the view, since QPainter cannot handle
    /// huge coordinates.
    double xOf(Instant instant) const;
    Instant instantAt(double x) const;

    /// `zoomed` and `panned` return the new view. A factor below 1 zooms in, and `pivot` stays where it is.
    Span zoomed(double factor, Instant pivot) const;
    Span panned(double pixels) const;

    struct Tick {
        Instant at;
        std::string label;
    };

    /// Round times in `zone`, at least `spacing` pixels apart.
    std::vector<Tick> ticks(const Zone& zone, double spacing) const;
};

} // namespace stillgreen::ui
