#include "core/reconcile/pauses.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// When the windows that cover `instant` end, or `instant` if none does.
Instant endOfWindows(std::span<const MaintenanceWindow> windows, Instant instant) {
    Instant until = instant;
    for (const MaintenanceWindow& window : windows)
        if (const Instant began = window.starts.before(instant + tick); began > distantPast)
            until = std::max(until, began + window.length);
    return until;
}

} // namespace

std::optional<Pauses::Cover> Pauses::covering(Instant instant) const {
    if (const Instant end = lane_.pauseIndex().endOf(instant, asOf_); end > instant)
        return Cover{end};
    if (!lane_.hasMaintenance() || instant >= never)
        return std::nullopt;

    Instant until = endOfWindows(lane_.settingsAt(std::min(instant, asOf_)).maintenance, instant);
    // A window applies only while the settings that define it are in force.
    const auto history = lane_.settingsHistory();
    if (const auto next = std::ranges::upper_bound(history, instant, {}, &Declaration::at);
        next != history.end() && next->at <= asOf_)
        until = std::min(until, next->at);
    if (until <= instant)
        return std::nullopt;
    return Cover{std::min(until, never), true};
}

Instant Pauses::endOf(Instant instant) const {
    // A chain of this many overlapping windows is treated as endless.
    constexpr int longestChain = 2000;
    for (int links = 0; links < longestChain; ++links) {
        const std::optional<Cover> cover = covering(instant);
        if (!cover)
            return instant;
        instant = cover->until;
    }
    return never;
}

Instant Pauses::nextStart(Instant instant) const {
    Instant next = lane_.pauseIndex().nextStart(instant, asOf_);
    for (const MaintenanceWindow& window : lane_.settingsAt(asOf_).maintenance)
        next = std::min(next, window.starts.after(instant, distantPast));
    return next;
}

Result<void> requireUnexcusedDueTime(const LaneSettings& settings, Instant from) {
    // The search follows this many windows, which is over a year of hourly ones.
    constexpr int mostWindows = 10'000;
    const Schedule& schedule = settings.schedule;
    const auto dueFrom = [&](Instant instant) {
        // An interval counts from the last run, so it can fall due at any instant.
        const bool hasOwnTimes =
            schedule.kind() == Schedule::Kind::Clock || schedule.kind() == Schedule::Kind::Once;
        return hasOwnTimes ? schedule.after(instant - tick, distantPast) : instant;
    };
    if (settings.maintenance.empty() || dueFrom(from) == never)
        return {};

    int excused = 0;
    for (Instant due = dueFrom(from); excused < mostWindows && due < never;) {
        const Instant until = endOfWindows(settings.maintenance, due);
        // A change of clocks can leave a gap between windows twice a year. That watches nothing.
        const ZonePeriod period = schedule.zone().periodAt(due);
        const bool isNearChange = due - period.span.from < std::chrono::days(1) && excused > 0;
        if (until == due && !isNearChange)
            return {};
        ++excused;
        due = dueFrom(std::max(until, due + std::chrono::minutes(1)));
    }
    return fail({ProblemCode::Schedule,
                 "the maintenance windows would excuse every due time, so a dead job would not be noticed",
                 {.path = "maintenance"},
                 "To keep alerts for working hours, give its route `hours` in config.yaml instead."});
}

} // namespace stillgreen
