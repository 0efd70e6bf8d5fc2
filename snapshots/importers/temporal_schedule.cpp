#include "snapshots/importers/temporal_schedule.h"

#include "snapshots/importers/anchored_interval.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::importers {
namespace {

using json::Value;

std::size_t countInSpec(const Value& spec, std::string_view key) {
    return spec.maybe(key, &Value::size).value_or(0);
}

/// One field of a calendar as cron writes it. Empty if the field has no range. Temporal leaves out a number
/// that is zero.
std::string cronFieldOf(const Value& calendar, std::string_view key, int least, int most) {
    const auto write = [&](const Value& range) -> std::string {
        const std::int64_t start = range.maybe("start", &Value::integer).value_or(0);
        const std::int64_t end = std::max(start, range.maybe("end", &Value::integer).value_or(0));
        const std::int64_t step = range.maybe("step", &Value::integer).value_or(1);
        if (start == end || step > most)
            return std::to_string(start);
        const std::string ends = start == least && end == most ? "*" : fmt::format("{}-{}", start, end);
        return step > 1 ? fmt::format("{}/{}", ends, step) : ends;
    };
    if (countInSpec(calendar, key) == 0)
        return {};
    return fmt::to_string(fmt::join(calendar.at(key).list(write), ","));
}

/// A calendar in the dialect `temporal`. Empty if it matches nothing, as it does when any field but the year
/// has no range.
std::string cronOfCalendar(const Value& calendar) {
    const std::string year = cronFieldOf(calendar, "year", 2000, 2100);
    std::vector fields{cronFieldOf(calendar, "second", 0, 59), cronFieldOf(calendar, "minute", 0, 59),
                       cronFieldOf(calendar, "hour", 0, 23),   cronFieldOf(calendar, "dayOfMonth", 1, 31),
                       cronFieldOf(calendar, "month", 1, 12),  cronFieldOf(calendar, "dayOfWeek", 0, 6),
                       year.empty() ? std::string("*") : year};
    if (std::ranges::any_of(fields, &std::string::empty))
        return {};
    if (fields.front() == "0")
        fields.erase(fields.begin());
    if (fields.size() == 6 && fields.back() == "*")
        fields.pop_back();
    return fmt::to_string(fmt::join(fields, " "));
}

/// Whether the spec says anything of due times besides its calendars and intervals. The server turns cron
/// strings into calendars, so a key that is not known here may be a newer way to write a schedule.
bool hasOtherDueTimes(const Value& spec) {
    bool found = false;
    spec.forEachMember([&](std::string_view key, const Value& value) {
        const bool isKnown =
            isOneOf(asciiLower(key),
                    "structuredcalendar interval starttime endtime jitter timezonename timezonedata");
        found = found || (!isKnown && !isOneOf(value.json(), "[] null"));
    });
    return found;
}

} // namespace

bool mayBeAbridged(const Value& spec) {
    constexpr std::size_t mostListed = 10;
    return std::max({countInSpec(spec, "structuredCalendar"), countInSpec(spec, "interval"),
                     countInSpec(spec, "excludeStructuredCalendar")}) >= mostListed;
}

Duration temporalDurationAt(const Value& object, std::string_view key) {
    const std::string_view text = object.textAt(key);
    if (text.empty())
        return Duration::zero();
    constexpr std::int64_t millennium = 31'557'600'000;
    const std::optional<std::int64_t> whole = parseInteger(text.substr(0, text.find_first_of(".s")));
    if (!whole || *whole < 0 || *whole > millennium || !text.ends_with('s'))
        object.refuse(fmt::format("its {} is {}, and not a number of seconds", key, inQuotes(text)));
    return std::chrono::seconds(*whole);
}

std::optional<Timing> timingOfTemporalSpec(const Value& spec) {
    const std::size_t intervals = countInSpec(spec, "interval");
    const std::size_t calendars = countInSpec(spec, "structuredCalendar");
    if (hasOtherDueTimes(spec) || intervals > 1 || (intervals > 0 && calendars > 0))
        return std::nullopt;
    if (intervals == 1) {
        const Value list = spec.at("interval");
        const Value interval = list.firstItem().value();
        return anchoredInterval(Instant(temporalDurationAt(interval, "phase")),
                                temporalDurationAt(interval, "interval"));
    }
    if (calendars == 0)
        return Timing();
    const std::string_view zone = spec.textAt("timezoneName");
    Timing timing{.cron = spec.at("structuredCalendar").list(cronOfCalendar),
                  .tz = std::string(zone.empty() ? "UTC" : zone),
                  .dialect = CronDialect::Temporal};
    std::erase(timing.cron, "");
    return timing;
}

} // namespace stillgreen::importers
