#pragma once

#include "app/present/fleet_stats.h"

namespace stillgreen {

/// The short report for a manager: how the lanes did in one period, beside the period before it.
struct PeriodSummary {
    struct Totals {
        std::size_t due = 0;
        std::size_t served = 0;
        std::size_t incidents = 0;
        std::vector<Duration> toRecover;
        std::optional<Duration> dashboardsWrong; ///< Empty if no dashboard was observed.
    };

    static constexpr std::size_t mostLanes = 5;

    Times times; ///< Its `asOf` is the end of the period.
    Instant from;
    std::size_t lanes = 0;
    Totals totals;
    /// The period of the same length before. Empty if it is partly pruned, or nothing happened in it.
    std::optional<Totals> previous;
    std::vector<LaneStats> worst; ///< The lanes that were in trouble longest, or missed a due time.

    /// One line, as in `98% of 412 runs served, 3 incidents`.
    std::string headline() const;
};

/// Summarises `stats`, which `statsOf` gave for `workspace` and `query`.
[[nodiscard]] Result<PeriodSummary> summaryOf(const FleetStats& stats, const Workspace& workspace,
                                              StatusQuery query);

[[nodiscard]] Report report(const PeriodSummary& summary);

} // namespace stillgreen
