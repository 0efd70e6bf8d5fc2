#include "core/time/hours.h"

#include "core/base/text.h"
#include "core/time/cron_dialects.h"

#include <algorithm>

namespace stillgreen {
namespace {

using namespace std::chrono;

constexpr auto hoursHelp = "Write it like Mon-Fri 08:00-18:00, or 22:00-06:00 for every night.";

[[noreturn]] void refuseHours(std::string_view expected, std::string_view found) {
    throw Refusal({ProblemCode::Schedule,
                   "expected " + std::string(expected) + ", found " + inQuotes(found),
                   {},
                   hoursHelp});
}

/// Reads `08:00`, or `24:00` for the end of the day.
Duration timeOfDayIn(std::string_view text) {
    const std::vector<std::string_view> parts = split(trimmed(text), ":");
    const std::int64_t hour = parseInteger(parts.front()).value_or(-1);
    const std::int64_t minute =
        parts.size() == 2 && parts[1].size() == 2 ? parseInteger(parts[1]).value_or(-1) : -1;
    if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || (hour == 24 && minute > 0))
        refuseHours("a time such as 08:00", text);
    return hours(hour) + minutes(minute);
}

/// Reads `Mon-Thu,Sat`. A range may go over the weekend, as `Fri-Mon` does.
NumberSet weekdaysIn(std::string_view text) {
    constexpr Field weekdayField{"weekday", 0, 6, cron::weekdayNames};
    NumberSet weekdays = 0;
    for (const std::string_view item : split(text, ",")) {
        const std::vector<std::string_view> ends = split(item, contains(item, "..") ? ".." : "-");
        if (ends.size() > 2)
            refuseHours("days such as Mon-Fri", item);
        const int lastDay = weekdayField.value(trimmed(ends.back()));
        for (int day = weekdayField.value(trimmed(ends.front())); day != lastDay; day = (day + 1) % 7)
            weekdays |= only(day);
        weekdays |= only(lastDay);
    }
    return weekdays;
}

} // namespace

Result<Hours> Hours::parse(std::span<const std::string> spans, const Zone& zone) {
    const auto readSpan = [](std::string_view text) {
        const std::size_t timesAt = std::ranges::find_if(text, isDigit) - text.begin();
        const std::string_view dayNames = trimmed(text.substr(0, timesAt));
        if (trimmed(text).empty())
            refuseHours("days or times", text);
        WeeklySpan span{dayNames.empty() ? everyNumber : weekdaysIn(dayNames), 0h, 24h};
        if (timesAt == text.size())
            return span;
        const std::vector<std::string_view> times = split(text.substr(timesAt), "-");
        if (times.size() != 2)
            refuseHours("two times such as 08:00-18:00", text.substr(timesAt));
        span.from = timeOfDayIn(times[0]);
        span.to = timeOfDayIn(times[1]);
        if (span.to == span.from || span.from == 24h)
            refuseHours("a span with a length, such as 00:00-24:00", text.substr(timesAt));
        if (span.to < span.from)
            span.to += 24h;
        return span;
    };
    if (spans.empty())
        return fail(ProblemCode::Schedule, "this list has no hours, so nobody would ever be told", hoursHelp);
    return catching([&] {
        Hours parsed;
        parsed.zone_ = zone;
        std::ranges::transform(spans, std::back_inserter(parsed.spans_), readSpan);
        return parsed;
    });
}

Instant Hours::openingFrom(Instant instant, const Holidays& holidays) const {
    // A skipped time counts as the end of the gap, so that a span which lies in the gap is empty.
    const auto instantAt = [&](LocalTime local) {
        const Instant found = zone_.instantOf(local);
        return zone_.toLocal(found) == local ? found : zone_.periodAt(found).span.from;
    };
    Instant opening = never;
    for (Day day = dayOf(instant, zone_) - days(1); opening == never && instantAt(day) < never;
         day += days(1)) {
        if (holidays.contains(day, zone_))
            continue;
        for (const WeeklySpan& span : spans_) {
            if ((span.weekdays & only(static_cast<int>(weekday(day).c_encoding()))) == 0)
                continue;
            if (const Instant from = std::max(instant, instantAt(day + span.from));
                from < instantAt(day + span.to))
                opening = std::min(opening, from);
        }
    }
    return opening;
}

} // namespace stillgreen
