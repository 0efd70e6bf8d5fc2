#pragma once

#include "core/time/pattern.h"

#include <string_view>

namespace stillgreen {

/// One RRULE of RFC 5545, as a set of wall-clock times. libical parses it. It is evaluated here, one period
/// at a time, because libical 3.0 can only step forwards, and a verdict also needs the time before an
/// instant. A search costs the same however long ago the rule began.
class RecurrenceRule {
public:
    using Time = std::chrono::local_seconds;

    /// No search goes past the end of `Pattern::lastYear`.
    static constexpr Time endOfTime{
        std::chrono::local_days{std::chrono::year{Pattern::lastYear + 1} / 1 / 1}};
    /// The most periods and times that `parse` looks at, to find the first time and to count out COUNT.
    static constexpr std::int64_t maxSteps = 1'000'000;

    /// Parses a value such as `FREQ=WEEKLY;INTERVAL=2`. `start` is its DTSTART, and an UNTIL in UTC is read
    /// in `zone`. Refuses a rule that would take more than `maxSteps`.
    [[nodiscard]] static Result<RecurrenceRule> parse(std::string_view text, Time start, const Zone& zone);

    /// The first time reached by going from `from`, inclusive, in `direction`.
    std::optional<Time> nearest(Time from, Direction direction) const;

private:
    struct Parts;
    class Search;

    std::shared_ptr<const Parts> parts_;
};

/// A DATE or DATE-TIME value of RFC 5545.
struct CalendarTime {
    RecurrenceRule::Time time;
    bool isDate = false;
    bool isUtc = false;

    /// Reads `20260601`, `20260601T090000` or `20260601T090000Z`.
    [[nodiscard]] static Result<CalendarTime> parse(std::string_view text);
};

} // namespace stillgreen
