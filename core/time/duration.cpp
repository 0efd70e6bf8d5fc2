#include "core/time/duration.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

using namespace std::chrono;

struct Unit {
    std::string_view name;
    Duration length;
};
constexpr std::array units{Unit{"w", weeks(1)},   Unit{"d", days(1)},    Unit{"h", hours(1)},
                           Unit{"m", minutes(1)}, Unit{"s", seconds(1)}, Unit{"ms", milliseconds(1)}};
constexpr Duration longest = days(36525);

} // namespace

Result<Duration> parseDuration(std::string_view text) {
    std::string_view rest = trimmed(text);
    Duration total{0};
    if (rest == "0")
        return total;
    do {
        const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
        const auto count = parseInteger(rest.substr(0, digits));
        rest.remove_prefix(digits);
        const auto* unit =
            std::ranges::find(units, rest.substr(0, rest.starts_with("ms") ? 2 : 1), &Unit::name);
        if (!count || unit == units.end())
            return fail(ProblemCode::Schema, fmt::format("expected a duration, found {}", inQuotes(text)),
                        "Write it like 90s, 10m, 1h30m or 7d.");
        if (*count > (longest - total) / unit->length)
            return fail(ProblemCode::Limit, fmt::format("the duration {} is over 100 years", inQuotes(text)));
        total += *count * unit->length;
        rest = trimmed(rest.substr(unit->name.size()));
    } while (!rest.empty());
    return total;
}

std::string formatDuration(Duration duration) {
    std::string text;
    // People say 7d, not 1w.
    for (const Unit& unit : std::span(units).subspan(1)) {
        if (duration >= unit.length)
            text += fmt::format("{}{}", duration / unit.length, unit.name);
        duration %= unit.length;
    }
    return text.empty() ? "0s" : text;
}

} // namespace stillgreen
