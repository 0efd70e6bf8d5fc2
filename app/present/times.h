#pragma once

#include "core/evidence/quality.h"
#include "core/time/zone.h"

namespace stillgreen {

/// Puts times into words for a reader who is looking at `asOf`.
struct Times {
    Instant asOf;
    Zone zone;

    /// The shortest form that is clear when seen from `asOf`: `08:40`, `29 Jul 08:40`, `3 Jan 2027 08:40`.
    std::string brief(Instant instant) const;
    /// `brief(*instant)`, or empty text if there is no instant.
    std::string briefIfAny(std::optional<Instant> instant) const { return instant ? brief(*instant) : ""; }

    /// `2026-07-28 08:40:00 UTC`
    std::string full(Instant instant) const;

    /// How long before `asOf` the instant was: `1 h 15 min ago`.
    std::string ago(Instant instant) const;
};

/// A duration in its two largest units: `45 s`, `1 h 15 min`, `3 d 4 h`.
[[nodiscard]] std::string lengthInWords(Duration duration);

/// `28 Jul`
[[nodiscard]] std::string dayInWords(std::chrono::year_month_day date);

/// `valid`, `out of date`, `invalid`, `no review date`
[[nodiscard]] std::string_view qualityInWords(QualityState state);

/// `current · valid until 29 Jul 08:40`
[[nodiscard]] std::string validityInWords(const Validity& validity, const Times& times);
/// A record's validity. For a page it gives the review date and the age: `past review since 10 Jul 2025 ·
/// updated 17 months ago`.
[[nodiscard]] std::string validityInWords(const Record& record, const Times& times);

/// `updated 3 months ago`, `undated`
[[nodiscard]] std::string ageInWords(const Record& record, const Times& times);

} // namespace stillgreen
