#pragma once

#include "core/base/progress.h"
#include "core/ledger/store.h"

#include <map>
#include <stop_token>

namespace stillgreen {

struct PruneTerms {
    /// Events that no answer from this instant on depends on are removed. With `distantPast`, only the audit
    /// is pruned.
    Horizon horizon{distantPast};
    Instant auditBefore = distantPast;
    /// Also remove decisions that ended before the horizon, and observations that nothing has used since.
    bool unusedEntries = false;
    bool dryRun = false;
    /// Whether a file made by an earlier release may be rewritten to give its space back.
    bool mayRewrite = false;
    Instant now;
    std::stop_token stop; ///< Stops pruning after the current step. The ledger stays consistent.
};

struct Pruned {
    Instant horizon;
    std::map<EventKind, std::size_t> removed; ///< A run counts once, however many events reported it.

    std::size_t count(EventKind kind) const { return removed.contains(kind) ? removed.at(kind) : 0; }
    std::size_t total() const;
};

/// What may be removed from one state of a ledger. It stays safe to carry out while others append.
struct PrunePlan {
    /// A lane with runs to remove. Runs are too many to list, so the pruner finds them again in batches.
    struct LaneRuns {
        std::string lane;
        std::size_t kept = 0; ///< How many of the runs that ended by the horizon are kept.
    };

    Pruned outcome;
    Horizon mark; ///< The horizon to store: the one asked for, or the ledger's own if that is later.
    Sequence last = 0;
    std::vector<Sequence> needed; ///< The events needed to judge from the horizon on, sorted.
    std::vector<LaneRuns> lanes;  ///< The lanes that have runs to remove.
    /// The events to remove, other than runs. The order is such that stopping part-way never revives
    /// something that a removed event had ended.
    std::vector<Sequence> events;
    /// The checkpoint to append to the audit, if `events` includes audit entries.
    std::string checkpoint;

    bool mayRemove(const RunRow& run) const;
    bool movesHorizon() const { return outcome.total() > outcome.count(EventKind::Audit); }
};

/// Decides what to remove, by the rules in docs/ledger.md. Call it inside a transaction.
[[nodiscard]] PrunePlan planPruning(Store& store, const PruneTerms& terms, const Progress& progress = {});

/// The ledger's latest horizon, or one at `distantPast` if it was never pruned.
[[nodiscard]] Horizon horizonIn(Store& store);

[[nodiscard]] Problem prunedProblem(Instant asked, Instant horizon);

} // namespace stillgreen
