#include "snapshots/importers/anchored_interval.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stillgreen::importers {

std::optional<Timing> anchoredInterval(Instant anchor, Duration period) {
    using namespace std::chrono;
    constexpr std::array<std::pair<std::string_view, Duration>, 4> units{
        {{"DAILY", days(1)}, {"HOURLY", hours(1)}, {"MINUTELY", minutes(1)}, {"SECONDLY", seconds(1)}}};
    const auto* const unit = std::ranges::find_if(
        units, [&](const auto& each) { return period % each.second == Duration::zero(); });
    if (period <= Duration::zero() || unit == units.end())
        return std::nullopt;

    // The rule begins in a fixed year, so that any two anchors with the same due times give the same text.
    constexpr Instant beginning{sys_days{year{2020} / 1 / 1}};
    const Duration phase = ((floor<seconds>(anchor) - beginning) % period + period) % period;
    std::string start = formatInstant(beginning + phase);
    std::erase_if(start, [](char each) { return each == '-' || each == ':' || each == 'Z'; });
    return Timing{.rrule = fmt::format("DTSTART:{}\nRRULE:FREQ={};INTERVAL={}", start, unit->first,
                                       period / unit->second)};
}

} // namespace stillgreen::importers
