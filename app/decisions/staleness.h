#pragma once

#include "app/decisions/checking.h"
#include "core/decisions/alerts.h"

namespace stillgreen {

/// The decisions that no longer hold, or cannot be verified.
struct Staleness {
    CheckResult checked;
    std::vector<DecisionAlert> alerts;
    std::size_t decisions = 0; ///< The number of live decisions.
    /// The alerts left out of `alerts` because they began before the commit `since`.
    std::vector<DecisionAlert> earlier;

    /// The worst state among `alerts`, ignoring `earlier`.
    Freshness state() const;
    /// The worst state among all decisions, including `earlier`. Unverifiable if there are no decisions.
    Freshness wholeState() const;

    std::size_t staleCount() const;
};

/// Checks every decision. If `since` names a commit, the alerts known to have begun by then are moved to
/// `earlier`.
[[nodiscard]] Result<Staleness> stalenessOf(const Workspace& workspace, const CheckOptions& options,
                                            const std::string& since = {});

using DecisionsByPremise = std::multimap<Premise, std::shared_ptr<const Decision>>;

/// The standing decisions that rest directly on each premise.
[[nodiscard]] Result<DecisionsByPremise> decisionsByPremise(const Workspace& workspace);

} // namespace stillgreen
