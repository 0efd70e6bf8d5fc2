#pragma once

#include "core/ledger/store.h"

#include <map>
#include <stop_token>

namespace stillgreen {

struct PruneTerms {
    /// What no answer from here on depends on is removed. With `distantPast`, only the audit is pruned.
    Horizon horizon{distantPast};
    Instant auditBefore = distantPast;
    /// Decisions that ended before the horizon go too, and observations that nothing has used since.
    bool unusedEntries = false;
    bool dryRun = false;
    /// Whether a file made by an earlier release may be rewritten to give its space back.
    bool mayRewrite = false;
    Instant now;
    std::stop_token stop; ///< Ends it after any step, with the ledger whole.
};

struct Pruned {
    Instant horizon;
    std::map<EventKind, std::size_t> removed; ///< A run counts once, however many events reported it.

    std::size_t count(EventKind kind) const { return removed.contains(kind) ? removed.at(kind) : 0; }
    std::size_t total() const;
};

/// What may be removed from one state of a ledger. It stays safe to carry out while others append.
struct PrunePlan {
    /// Runs are too many to list, so they are found again a few at a time.
    struct LaneRuns {
        std::string lane;
        std::size_t kept = 0; ///< Of those that ended by the horizon.
    };

    Pruned outcome;
    Horizon mark; ///< The later of the one asked for and the ledger's own.
    Sequence last = 0;
    std::vector<Sequence> needed; ///< In order.
    std::vector<LaneRuns> lanes;  ///< Those with runs to remove.
    /// All but runs. Removing them in this order never brings back what a later one had ended.
    std::vector<Sequence> events;
    std::string checkpoint; ///< The audit's next entry, if some of `events` are of the audit.

    bool mayRemove(const RunRow& run) const;
    bool movesHorizon() const { return outcome.total() > outcome.count(EventKind::Audit); }
};

/// docs/ledger.md gives the rules. Inside a transaction.
[[nodiscard]] PrunePlan planPruning(Store& store, const PruneTerms& terms);

/// The latest, or one at `distantPast`.
[[nodiscard]] Horizon horizonIn(Store& store);

[[nodiscard]] Problem prunedProblem(Instant asked, Instant horizon);

} // namespace stillgreen
