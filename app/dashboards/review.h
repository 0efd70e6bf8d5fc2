#pragma once

#include "app/present/timeline.h"
#include "app/workspace/dashboard_reading.h"

/// The `dashboards` feature sets each dashboard and tile beside the evidence. The rule is in
/// core/reconcile/dashboard_judge.h. This file gathers the answer, and review_report.h puts it into words.
namespace stillgreen {

struct ReviewedTile : TileVerdict {
    const LaneVerdict* evidence = nullptr; ///< The verdict on `lane`, or null.
    bool isOlder = false;                  ///< The finding may have begun before `since`.
    std::string setting; ///< The value among that lane's `tiles` that names this tile, or empty.
};

struct ReviewedDashboard {
    Dashboard dashboard;
    Agreement finding = Agreement::Agrees;
    bool coversEveryLane = true;
    bool isStale = false;
    Duration falseGreen{0}; ///< For how long it had each finding, from the review's `from` on.
    Duration falseRed{0};
    std::vector<ReviewedTile> tiles; ///< Sorted by name.
    std::vector<std::string> falselyGreen;
};

/// Every dashboard beside the evidence. It points into `status`, which it keeps alive.
struct DashboardReview {
    std::shared_ptr<const Status> status;
    Instant from;
    std::vector<ReviewedDashboard> dashboards; ///< Sorted by name.
    std::vector<const LaneVerdict*> unwatched; ///< Sorted by id.
    std::vector<std::string> abandoned;        ///< The dashboards that no longer count.

    bool hasFalseGreen() const;
};

/// Reviews the dashboards from `from`, or over the last seven days. If the query names lanes, only their
/// tiles are given.
[[nodiscard]] Result<DashboardReview> reviewDashboards(const Workspace& workspace, const StatusQuery& query,
                                                       std::optional<Instant> from);

/// Reviews the seven days up to the instant of `status`, as far as `timeline` has them. It reads nothing.
[[nodiscard]] DashboardReview reviewDashboards(const Timeline& timeline,
                                               std::shared_ptr<const Status> status);

} // namespace stillgreen
