#pragma once

#include "app/workspace/workspace.h"
#include "core/reconcile/history.h"

namespace stillgreen {

/// How far back dashboards are compared with the evidence, unless another time is asked for.
inline constexpr Duration dashboardReach = std::chrono::days(7);

/// Returns `fleet`, which was read for `ledgerQuery`, with the lanes that were not asked for, if any
/// dashboard has tiles. Without them a tile could be paired with the wrong lane, or a dashboard be taken to
/// cover lanes that it does not. The added lanes can be judged only at the query's end.
[[nodiscard]] Result<std::shared_ptr<const Fleet>> withOtherLanes(const Workspace& workspace,
                                                                  std::shared_ptr<const Fleet> fleet,
                                                                  const LedgerQuery& ledgerQuery);

/// A history, with the fleet that it was made from.
struct FleetHistory {
    std::shared_ptr<const Fleet> fleet;
    History history;
    bool isWhole = false; ///< Nothing is known of any dashboard before the history begins.

    /// Whether a finding that dates from `since` may really be older. That is so at a horizon too.
    bool mayBeOlder(Instant since) const {
        return since == history.from && (!isWhole || since == fleet->horizon);
    }
};

/// The history of the query's lanes in `fleet`. It begins no earlier than the first dashboard, or than what
/// is known.
[[nodiscard]] FleetHistory dashboardHistoryOf(const Workspace& workspace, std::shared_ptr<const Fleet> fleet,
                                              const LedgerQuery& ledgerQuery);
/// Reads the fleet that this history needs, and makes it.
[[nodiscard]] Result<FleetHistory> readDashboardHistory(const Workspace& workspace,
                                                        const LedgerQuery& ledgerQuery);

} // namespace stillgreen
