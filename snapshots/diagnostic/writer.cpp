#include "snapshots/diagnostic/writer.h"

#include "core/evidence/record_json.h"
#include "core/json/array.h"
#include "snapshots/diagnostic/stored_assessment.h"

namespace stillgreen {
namespace {

Json scenarioJson(const Scenario& scenario, Instant asOf) {
    const auto receiptJson = [](const Scenario::Receipt& receipt) -> Json {
        return {{"recordId", receipt.recordId},
                {"laneId", receipt.laneId},
                {"observedAt", toJson(receipt.observedAt)},
                {"outcome", nameOf(receipt.outcome)}};
    };
    return {{"question", scenario.question},
            {"asOf", toJson(asOf)},
            {"lanes", json::arrayOf(scenario.lanes)},
            {"summary",
             {{"recordId", scenario.summary.recordId},
              {"observedAt", toJson(scenario.summary.observedAt)},
              {"verdict", nameOf(scenario.summary.verdict)}}},
            {"receipts", json::arrayOf(scenario.receipts, receiptJson)}};
}

Json assessmentJson(const StoredAssessment& assessment) {
    const auto laneJson = [](const StoredAssessment::LaneAssessment& lane) -> Json {
        return {{"id", lane.id},
                {"label", lane.label},
                {"state", nameOf(lane.state)},
                {"outcome", lane.outcome ? Json(nameOf(*lane.outcome)) : Json()},
                {"evidenceRecordId", textOrNull(lane.evidenceRecordId.value_or(""))}};
    };
    // Appended, because inserting by key searches all the keys before it.
    Json::object_t qualities;
    qualities.reserve(assessment.evidenceQuality.size());
    for (const auto& [id, quality] : assessment.evidenceQuality)
        qualities.emplace_back(id, toJson(quality));

    return {{"question", assessment.question},
            {"asOf", toJson(assessment.asOf)},
            {"naiveVerdict", nameOf(assessment.naiveVerdict)},
            {"governedVerdict", nameOf(assessment.governedVerdict)},
            {"summaryStale", assessment.summaryStale},
            {"decisionPrevented", assessment.decisionPrevented},
            {"newerEvidenceRecordIds", assessment.newerEvidenceRecordIds},
            {"laneAssessments", json::arrayOf(assessment.laneAssessments, laneJson)},
            {"evidenceQuality", std::move(qualities)}};
}

} // namespace

std::string snapshotText(const Snapshot& snapshot, Instant asOf) {
    std::vector<std::size_t> cited = snapshot.binding().receipts;
    cited.push_back(snapshot.binding().summary);
    std::ranges::sort(cited);
    const auto recordJson = [&](std::size_t position) {
        return toJson(snapshot.records()->records[position]);
    };
    return json::pretty({{"format", snapshotFormat},
                         {"scenario", scenarioJson(snapshot.scenario(), asOf)},
                         {"assessment", assessmentJson(computeAssessment(snapshot, asOf))},
                         {"records", json::arrayOf(cited, recordJson)}});
}

} // namespace stillgreen
