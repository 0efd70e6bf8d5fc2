#pragma once

#include "core/ledger/prune_plan.h"

namespace stillgreen {

/// Carries out a PrunePlan in small steps, so that no other writer waits long. The ledger is consistent after
/// each step.
class Pruner {
public:
    Pruner(PrunePlan plan, Instant now) : plan_(std::move(plan)), now_(now) {}

    bool isDone() const { return isDone_; }
    /// How many runs and other events have been removed so far.
    std::size_t removed() const { return removedRuns_ + nextEvent_; }
    /// Does the next step. Call it in a write transaction of its own, and discard the pruner if that fails.
    void step(Store& store);

private:
    void markHorizon(Store& store) const;
    void removeRuns(Store& store, std::size_t most);

    PrunePlan plan_;
    Instant now_;
    std::size_t nextEvent_ = 0;
    std::size_t nextLane_ = 0;
    std::size_t removedRuns_ = 0;
    bool hasBegun_ = false;
    bool isDone_ = plan_.outcome.total() == 0;
};

} // namespace stillgreen
