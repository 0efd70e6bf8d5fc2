#pragma once

#include "core/time/field.h"

/// A reader for each scheduler's cron, and what the readers share. They are for `parseCron` alone.
/// A reader takes a trimmed expression, and throws a Refusal for one that it cannot follow exactly.
namespace stillgreen::cron {

[[nodiscard]] Pattern readDebian(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readKubernetes(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readGitLab(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readAirflow(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readPgCron(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readPrefect(std::string_view expression, const Zone& zone);
[[nodiscard]] Pattern readTemporal(std::string_view expression, const Zone& zone);

inline constexpr auto weekdayNames =
    nameList("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday");

inline constexpr Field secondsField{"second", 0, 59};
inline constexpr Field minuteField{"minute", 0, 59};
inline constexpr Field hourField{"hour", 0, 23};
inline constexpr Field dayField{"day-of-month", 1, 31};
inline constexpr Field monthField{"month", 1, 12, monthNames};
/// Both 0 and 7 are Sunday.
inline constexpr Field dayOfWeekField{"day-of-week", 0, 7, weekdayNames};
inline constexpr Field nthField{"day-of-week # number", 1, 5};

/// The five fields that a macro such as `@daily` stands for.
[[nodiscard]] std::string_view expandMacro(std::string_view macro);

/// `expected` is how many fields the dialect takes, as in "5 or 6".
[[noreturn]] void refuseFieldCount(std::size_t found, std::string_view expected);

/// For an item whose value the scheduler draws at random, or from a hash.
[[noreturn]] void refuseUnknowable(const Field& field, std::string_view item);

/// Vixie's day rule: either day field may match, unless one of them starts with `*`.
[[nodiscard]] bool eitherDayMatchesForVixie(std::string_view days, std::string_view weekdays);

/// `weekdays` with day 7 also given as day 0, which is Sunday in a Pattern.
[[nodiscard]] NumberSet withSundayAsZero(NumberSet weekdays);

} // namespace stillgreen::cron
