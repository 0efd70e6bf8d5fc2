#include "snapshots/importers/prefect_schedule.h"

#include "snapshots/importers/anchored_interval.h"
#include "snapshots/importers/foreign_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stillgreen::importers {
namespace {

using json::Kind;
using json::Value;

Zone zoneOfPrefectSchedule(const Value& schedule) {
    const std::string_view name = schedule.textAt("timezone");
    return name.empty() ? Zone() : schedule.orRefuse(Zone::named(name));
}

Timing timingOfPrefectCron(const Value& schedule) {
    const std::vector<std::string_view> written = words(schedule.at("cron").text());
    std::vector<std::string> fields(written.begin(), written.end());
    if (schedule.maybe("day_or", &Value::boolean) == false && fields.size() >= 5)
        fields[4] += '&';
    return {.cron = {fmt::to_string(fmt::join(fields, " "))},
            .tz = zoneOfPrefectSchedule(schedule).name(),
            .dialect = CronDialect::Prefect};
}

/// Prefect counts an interval of a day or more partly in elapsed time and partly by the wall clock. So where
/// the clocks change, its runs depend on when it planned them.
std::optional<Timing> timingOfPrefectInterval(const Value& schedule) {
    constexpr double longestSeconds = 3e9;
    const std::optional<Instant> anchor = timeAt(schedule, "anchor_date");
    const Value interval = schedule.at("interval");
    if (!anchor || !interval.is(Kind::Number) || std::abs(interval.number()) > longestSeconds ||
        interval.number() != std::floor(interval.number()))
        return std::nullopt;
    const Duration period = std::chrono::seconds(std::llround(interval.number()));
    const bool clocksChange = zoneOfPrefectSchedule(schedule).periodAt(*anchor).span.to < never;
    if (period >= std::chrono::days(1) && clocksChange)
        return std::nullopt;
    return anchoredInterval(*anchor, period);
}

/// Writes each of a list of times with a time of day, and with no mark for UTC.
std::string asWallClockTimes(std::string_view list) {
    std::vector<std::string> times;
    for (std::string_view time : split(list, ",")) {
        time.remove_suffix(time.ends_with('Z') ? 1 : 0);
        times.push_back(fmt::format("{}{}", time, contains(time, "T") ? "" : "T000000"));
    }
    return fmt::to_string(fmt::join(times, ","));
}

std::string withWallClockUntil(std::string_view rule) {
    constexpr std::string_view until = "UNTIL=";
    std::vector<std::string> parts;
    for (const std::string_view part : split(rule, ";"))
        parts.push_back(part.starts_with(until)
                            ? fmt::format("{}{}", until, asWallClockTimes(part.substr(until.size())))
                            : std::string(part));
    return fmt::to_string(fmt::join(parts, ";"));
}

/// Whether the rule has a time that the zone's clocks skip, in the decades to come.
bool hasSkippedTime(const std::string& rule, const Zone& zone) {
    using namespace std::chrono;
    constexpr Span decades{sys_days{year{2026} / 1 / 1}, sys_days{year{2066} / 1 / 1}};
    const Result<Schedule> wallClock = Schedule::from({.rrule = rule});
    for (ZonePeriod period = zone.periodAt(decades.from); wallClock && period.span.to < decades.to;) {
        const ZonePeriod next = zone.periodAt(period.span.to);
        const Span gap{period.span.to + period.offset, period.span.to + next.offset};
        if (gap.from < gap.to && wallClock->after(gap.from - tick, distantPast) < gap.to)
            return true;
        period = next;
    }
    return false;
}

/// Prefect takes every time of a rule to be in the schedule's zone, whichever zone the text names. A rule
/// with no DTSTART begins on the first day of 2020. A skipped time may run an hour before RFC 5545 has it, so
/// a rule with one is not followed.
std::optional<Timing> timingOfPrefectRule(const Value& schedule) {
    std::string text = schedule.at("rrule").string();
    std::ranges::transform(text, text.begin(), [](char each) {
        return each >= 'a' && each <= 'z' ? static_cast<char>(each - 'a' + 'A') : each;
    });
    std::string start = "20200101T000000";
    std::string lines;
    for (const std::string_view line : words(text)) {
        const bool isNamed = contains(line, ":");
        const std::string_view name = isNamed ? line.substr(0, line.find_first_of(";:")) : "RRULE";
        const std::string_view value = isNamed ? line.substr(line.rfind(':') + 1) : line;
        if (name == "DTSTART")
            start = asWallClockTimes(value);
        else
            lines +=
                fmt::format("\n{}:{}", name,
                            name.ends_with("RULE") ? withWallClockUntil(value) : asWallClockTimes(value));
    }
    const Zone zone = zoneOfPrefectSchedule(schedule);
    const std::string rule = "DTSTART:" + start + lines;
    if (hasSkippedTime(rule, zone))
        return std::nullopt;
    return Timing{.tz = zone.name(), .rrule = rule};
}

std::optional<Timing> timingOfPrefectSchedule(const Value& schedule) {
    if (schedule.has("cron"))
        return timingOfPrefectCron(schedule);
    if (schedule.has("rrule"))
        return timingOfPrefectRule(schedule);
    if (schedule.has("interval"))
        return timingOfPrefectInterval(schedule);
    return std::nullopt;
}

/// A lane can have several crons, each in its own zone, but only one schedule of another kind.
std::optional<Timing> asOneTiming(const std::vector<std::optional<Timing>>& timings) {
    if (timings.size() <= 1)
        return timings.empty() ? Timing() : timings.front();
    if (!std::ranges::all_of(timings, [](const auto& each) { return each && !each->cron.empty(); }))
        return std::nullopt;
    // Prefect lists the schedules in no fixed order, which must not look like a change.
    Timing all{.tz = std::ranges::min(timings, {}, [](const auto& each) { return each->tz; })->tz,
               .dialect = CronDialect::Prefect};
    for (const std::optional<Timing>& each : timings)
        all.cron.push_back(each->tz == all.tz ? each->cron.front()
                                              : fmt::format("CRON_TZ={} {}", each->tz, each->cron.front()));
    std::ranges::sort(all.cron);
    return all;
}

} // namespace

PrefectSchedules PrefectSchedules::of(const Value& deployment) {
    PrefectSchedules read;
    const Value list = deployment.at("schedules");
    list.forEachItem([&](const Value& entry) {
        read.isEmpty = false;
        read.isAnyActive = entry.at("active").boolean() || read.isAnyActive;
        read.updatedAt = std::max(read.updatedAt, timeAt(entry, "updated").value_or(distantPast));
    });
    std::vector<std::optional<Timing>> timings;
    list.forEachItem([&](const Value& entry) {
        if (entry.flagAt("active") || !read.isAnyActive)
            timings.push_back(timingOfPrefectSchedule(entry.at("schedule")));
    });
    read.timing = asOneTiming(timings);
    return read;
}

bool needsNextPrefectRun(std::string_view deployment) {
    json::Document document;
    if (!document.parsePart(deployment))
        return false;
    const Result<PrefectSchedules> read = catching([&] { return PrefectSchedules::of(document.root()); });
    return read && read->isAnyActive && (!read->timing || !Schedule::from(*read->timing));
}

} // namespace stillgreen::importers
