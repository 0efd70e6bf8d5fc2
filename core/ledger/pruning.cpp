#include "core/ledger/pruning.h"

#include "core/ledger/appending.h"
#include "core/ledger/entry_store.h"

#include <nlohmann/json.hpp>

namespace stillgreen {

void Pruner::step(Store& store) {
    constexpr std::size_t rowsPerStep = 500;
    // Appending comes first, so that the greatest sequence is never removed and so never given out twice.
    if (!hasBegun_ && !plan_.checkpoint.empty())
        EntryStore(store).audit(AuditEvent::Checkpoint, Json::parse(plan_.checkpoint), now_);
    if (!hasBegun_ && plan_.movesHorizon())
        markHorizon(store);

    const std::size_t count = std::min(rowsPerStep, plan_.events.size() - nextEvent_);
    store.removeEvents(std::span(plan_.events).subspan(nextEvent_, count));
    nextEvent_ += count;
    removeRuns(store, rowsPerStep - count);

    isDone_ = nextEvent_ == plan_.events.size() && nextLane_ == plan_.lanes.size();
    // Store the horizon again, so that a follower that read between two steps starts over.
    if (std::exchange(hasBegun_, true) && isDone_ && plan_.movesHorizon())
        markHorizon(store);
}

/// Stores the new horizon, and removes all earlier ones.
void Pruner::markHorizon(Store& store) const {
    const Horizon stored = horizonIn(store);
    std::vector<Sequence> earlier;
    store.eventsOfKind(EventKind::Horizon,
                       [&](Sequence sequence, std::string_view) { earlier.push_back(sequence); });
    Horizon mark = stored.at >= plan_.mark.at ? stored : plan_.mark;
    mark.decisionsBefore = std::max(stored.decisionsBefore, plan_.mark.decisionsBefore);
    storeEvent(store, mark, eventLine(mark));
    store.removeEvents(earlier);
}

void Pruner::removeRuns(Store& store, std::size_t most) {
    while (most > 0 && nextLane_ < plan_.lanes.size()) {
        const PrunePlan::LaneRuns& lane = plan_.lanes[nextLane_];
        std::vector<RunRow> runs;
        std::vector<Sequence> reports;
        store.someRunsEnded(std::array{lane.lane}, distantPast, plan_.outcome.horizon, lane.kept + most,
                            [&](std::size_t, RunRow run) {
                                if (runs.size() == most || !plan_.mayRemove(run))
                                    return;
                                reports.insert(reports.end(), run.reports.begin(), run.reports.end());
                                runs.push_back(std::move(run));
                            });
        store.removeRuns(lane.lane, runs);
        store.removeEvents(reports);
        removedRuns_ += runs.size();
        if (runs.size() < most)
            ++nextLane_;
        most -= std::max<std::size_t>(runs.size(), 1);
    }
}

} // namespace stillgreen
