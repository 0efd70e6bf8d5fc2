#pragma once

#include "core/ledger/prune_plan.h"

namespace stillgreen {

/// Carries out a plan a little at a time, so that no other writer waits long. The ledger is whole after each
/// step.
class Pruner {
public:
    Pruner(PrunePlan plan, Instant now) : plan_(std::move(plan)), now_(now) {}

    bool isDone() const { return isDone_; }
    /// Inside a write transaction of its own. If that fails, the pruner is of no more use.
    void step(Store& store);

private:
    void markHorizon(Store& store) const;
    void removeRuns(Store& store, std::size_t most);

    PrunePlan plan_;
    Instant now_;
    std::size_t nextEvent_ = 0;
    std::size_t nextLane_ = 0;
    bool hasBegun_ = false;
    bool isDone_ = plan_.outcome.total() == 0;
};

} // namespace stillgreen
