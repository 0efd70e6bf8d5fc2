#include "ui/timeline/time_scale.h"

#include "app/present/times.h"

#include <algorithm>

namespace stillgreen::ui {
namespace {

using namespace std::chrono;

Duration scaled(Duration duration, double factor) {
    return round<Duration>(duration * factor);
}

} // namespace

double TimeScale::xOf(Instant instant) const {
    constexpr double margin = 40;
    const double share = duration<double>(instant - view.from) / length();
    return left + std::clamp(share * width, -margin, width + margin);
}

Instant TimeScale::instantAt(double x) const {
    return view.from + scaled(length(), (x - left) / width);
}

Span TimeScale::zoomed(double factor, Instant pivot) const {
    const Duration wanted = std::clamp(scaled(length(), factor), shortest, longest);
    const Instant from = pivot - scaled(pivot - view.from, duration<double>(wanted) / length());
    return {from, from + wanted};
}

Span TimeScale::panned(double pixels) const {
    const Duration shift = scaled(length(), pixels / width);
    return {view.from + shift, view.to + shift};
}

std::vector<TimeScale::Tick> TimeScale::ticks(const Zone& zone, double spacing) const {
    constexpr std::array<Duration, 17> steps{1min,    2min,    5min,     10min,    15min,    30min,
                                             1h,      2h,      3h,       6h,       12h,      days(1),
                                             days(2), days(7), days(14), days(56), days(182)};
    const Duration step =
        *std::lower_bound(steps.begin(), steps.end() - 1, scaled(length(), spacing / width));

    std::vector<Tick> ticks;
    const LocalTime first{zone.toLocal(view.from).time_since_epoch() / step * step};
    for (LocalTime local = first; local <= zone.toLocal(view.to); local += step) {
        const std::vector<Instant> instants = zone.instantsAt(local);
        if (instants.empty() || !view.contains(instants.front()))
            continue;
        const Instant at = instants.front();
        ticks.push_back(
            {at, local == floor<days>(local) ? dayInWords(civil(local).date) : Times{at, zone}.brief(at)});
    }
    return ticks;
}

} // namespace stillgreen::ui
