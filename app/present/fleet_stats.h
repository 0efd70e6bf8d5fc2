#pragma once

#include "app/present/status.h"
#include "core/incidents/stats.h"

namespace stillgreen {

/// How the lanes did over a span: the weekly report.
struct FleetStats {
    Times times; ///< Its `asOf` is the end of the span.
    Instant from;
    std::vector<LaneStats> lanes; ///< Ordered by time spent in trouble, longest first.
    Duration falselyGreen{0};
    bool hasDashboard = false; ///< False if the naive answer came from the lanes' last results.
};

/// The statistics from `from` to the query's instant. By default they cover one week.
[[nodiscard]] Result<FleetStats> statsOf(const Workspace& workspace, std::optional<Instant> from,
                                         const StatusQuery& query);

[[nodiscard]] Json secondsJson(std::optional<Duration> length);
[[nodiscard]] Json laneStatsJson(const LaneStats& lane);
[[nodiscard]] Report report(const FleetStats& stats);

} // namespace stillgreen
