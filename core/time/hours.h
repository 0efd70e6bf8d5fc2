#pragma once

#include "core/time/holidays.h"

namespace stillgreen {

/// The hours of the week in which something is open, such as `Mon-Fri 08:00-18:00`, by a zone's clocks.
class Hours {
public:
    /// Reads spans of the form `DAYS FROM-TO`. Days are names, lists and ranges, such as `Mon-Thu,Sat`.
    /// Without days a span is daily, and without times it is the whole day. A span may cross midnight.
    [[nodiscard]] static Result<Hours> parse(std::span<const std::string> spans, const Zone& zone);

    /// `instant` if the hours include it, or else when they next begin. A holiday has no hours, and a span
    /// that crosses midnight belongs to the day on which it begins.
    Instant openingFrom(Instant instant, const Holidays& holidays) const;

private:
    struct WeeklySpan {
        std::uint64_t weekdays = 0; ///< A bit for each day. Bit 0 is Sunday.
        Duration from{0};
        Duration to{0}; ///< Over 24 hours if the span crosses midnight.
    };

    std::vector<WeeklySpan> spans_;
    Zone zone_;
};

} // namespace stillgreen
