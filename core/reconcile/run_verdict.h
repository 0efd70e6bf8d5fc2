#pragma once

#include "core/reconcile/lane.h"
#include "core/reconcile/reason.h"

/// Whether one run did its work.
namespace stillgreen {

/// How a successful run fails its lane's conditions or keywords. It points into the lane's settings.
struct Shortfall {
    const Condition* condition = nullptr; ///< The unmet condition, or null if a keyword is at fault.
    std::optional<double> value;          ///< The run's value for it, or empty if the run lacks that metric.
    /// The keyword found. Empty if the fault is a missing success keyword.
    std::string_view failureKeyword;
};

/// The value of the run's `metric`, or its length in seconds for `duration`. Empty if the run lacks it.
[[nodiscard]] std::optional<double> measureOf(const Run& run, std::string_view metric);

[[nodiscard]] std::optional<Shortfall> shortfallOf(const Run& run, const LaneSettings& settings);

/// Whether a part of the run's output was cut off before it was searched for one of the failure keywords.
[[nodiscard]] bool mayHideFailureKeyword(const Run& run, const LaneSettings& settings);

/// The lane's findings for `run`, limited to the lanes that `settings` lists in `needs`.
[[nodiscard]] std::vector<InputFinding> inputsOf(const Lane& lane, const Run& run,
                                                 const LaneSettings& settings);

/// The verdict on one finished, unskipped run: the lane's reason if this run decided and nothing were
/// overdue.
[[nodiscard]] Reason verdictOn(const Lane& lane, const Run& run, const LaneSettings& settings);

/// Records in `run` which of `keywords` its output has and lacks, so that the output can then be cut.
void settleKeywords(Run& run, const std::set<std::string>& keywords);

} // namespace stillgreen
