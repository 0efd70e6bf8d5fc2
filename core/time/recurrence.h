#pragma once

#include "core/time/recurrence_rule.h"

namespace stillgreen {

/// A recurrence of RFC 5545: a DTSTART, and lines of RRULE, RDATE and EXDATE. As in a calendar, its rules
/// count in wall-clock time, and `Zone::instantOf` says what a skipped or repeated time means.
class Recurrence {
public:
    /// The most RRULE lines, and the most dates in all RDATE and EXDATE lines.
    static constexpr std::size_t maxRules = 16;
    static constexpr std::size_t maxDates = 10'000;

    /// Reads lines that are separated by white space, or by `\n` written as two characters. A DTSTART that
    /// names no zone is in `zone`. Refuses a recurrence that has no time at all.
    [[nodiscard]] static Result<Recurrence> parse(std::string_view text, const Zone& zone);

    /// The zone that DTSTART names with TZID, or else the one given to `parse`.
    const Zone& zone() const { return zone_; }

    /// The first time after `instant`, or `never`.
    Instant after(Instant instant) const;
    /// The last time before `instant`, or `distantPast`.
    Instant before(Instant instant) const;

private:
    class Reader;

    /// The nearest time of one rule past `instant`, leaving out those that EXDATE names.
    Instant nearestOf(const RecurrenceRule& rule, Instant instant, Direction direction) const;

    Zone zone_;
    Zone clock_; ///< The zone in which the rules count. It is UTC if DTSTART is.
    std::vector<RecurrenceRule> rules_;
    std::vector<Instant> added_;    ///< The times of RDATE that EXDATE does not name, sorted.
    std::vector<Instant> excluded_; ///< The times of EXDATE, sorted.
    std::vector<std::chrono::local_days> excludedDays_; ///< The whole days of EXDATE, sorted.
};

} // namespace stillgreen
