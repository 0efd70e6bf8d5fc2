#include "snapshots/diagnostic/snapshot.h"

#include "snapshots/diagnostic/carried_history.h"
#include "snapshots/diagnostic/draft.h"

namespace stillgreen {
namespace {

Fleet fleetOf(const Scenario& scenario, std::span<const Record> records, const Binding& binding) {
    std::vector<std::vector<std::size_t>> receiptsOfLane(scenario.lanes.size());
    for (std::size_t index = 0; index < scenario.receipts.size(); ++index)
        receiptsOfLane[binding.receiptLanes[index]].push_back(index);

    const Record& summary = records[binding.summary];
    const bool isExport = wasExported(summary);
    // An export's scenario has only the receipts that decided its own instant.
    Fleet fleet{.question = scenario.question, .horizon = isExport ? scenario.asOf : distantPast};
    fleet.lanes.reserve(scenario.lanes.size());
    for (std::size_t index = 0; index < scenario.lanes.size(); ++index) {
        const DueLane& lane = scenario.lanes[index];
        std::vector<Run> runs;
        runs.reserve(receiptsOfLane[index].size());
        for (const std::size_t position : receiptsOfLane[index]) {
            const Scenario::Receipt& receipt = scenario.receipts[position];
            const Validity validity = validityOf(records[binding.receipts[position]]);
            runs.push_back({.lane = lane.id,
                            .endedAt = receipt.observedAt,
                            .outcome = receipt.outcome,
                            .validUntil = validity.until,
                            .recordId = receipt.recordId,
                            .recordHasErrors = validity.hasErrors});
        }
        const Declaration declaration{
            lane.id, distantPast, {.label = lane.label, .schedule = Schedule::once(lane.dueAt)}};
        fleet.lanes.push_back(std::make_shared<const Lane>(
            lane.id,
            LaneEvents{.declarations = {declaration}, .runs = std::move(runs), .isSimplified = isExport}));
    }

    fleet.dashboards.push_back({summary.title, scenario.summary.verdict, scenario.summary.observedAt,
                                validityOf(summary), summary.id});
    if (std::ranges::count(summary.tags, incompleteTag) > 0)
        fleet.incompleteInputs.push_back(
            {.at = distantPast,
             .gaps = {Gap::Partial},
             .cause = "The snapshot was exported while some evidence was missing"});
    return fleet;
}

} // namespace

Result<Snapshot> Snapshot::from(Scenario scenario, std::vector<Record> records) {
    Snapshot snapshot;
    snapshot.binding_ = TRY(bindEvidence(scenario, records));
    snapshot.scenarioFleet_ = std::make_shared<const Fleet>(fleetOf(scenario, records, snapshot.binding_));
    snapshot.fleet_ = snapshot.scenarioFleet_;
    if (auto history = TRY(takeHistory(records[snapshot.binding_.summary], scenario, *snapshot.fleet_)))
        snapshot.fleet_ = std::make_shared<const Fleet>(std::move(*history));
    snapshot.records_ = std::make_shared<const RecordSet>(RecordSet{std::move(records)});
    snapshot.scenario_ = std::move(scenario);
    return snapshot;
}

} // namespace stillgreen
