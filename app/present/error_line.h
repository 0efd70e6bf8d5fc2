#pragma once

#include "core/reconcile/lane.h"

/// Finds the error in what a failed job wrote. It is a guess, which decides only what is shown first.
namespace stillgreen {

/// The line of the run's output that best tells its error, counted from 0. `styledTextOf` keeps that count.
/// It is the last line with one of the lane's failure keywords; else with a system's error message, such as
/// `No space left`; else with a word such as `error`; else the last that has text. Empty if there is none.
[[nodiscard]] std::optional<std::size_t> errorLineOf(const Run& run, const LaneSettings& settings);

/// That line as plain text, shortened. The run's summary takes its place if that tells the error as well.
[[nodiscard]] std::string errorInOneLine(const Run& run, const LaneSettings& settings);

} // namespace stillgreen
