#include "snapshots/diagnostic/writer.h"
#include "core/evidence/record_json.h"
#include "core/json/pretty_writer.h"
#include "snapshots/diagnostic/carried_history.h"
#include <nlohmann/json.hpp>

namespace stillgreen {

namespace {

void writeScenario(const SnapshotContents& contents, json::PrettyWriter& writer) {
    const Scenario& scenario = contents.scenario;
    writer.members({{"question", scenario.question}, {"asOf", toJson(contents.assessment.asOf)}});
    writer.key("lanes").arrayOf(scenario.lanes, [](const DueLane& lane) { return toJson(lane); });
    writer.key("summary").value({{"recordId", scenario.summary.recordId},
                                 {"observedAt", toJson(scenario.summary.observedAt)},
                                 {"verdict", nameOf(scenario.summary.verdict)}});
    writer.key("receipts").array([&] {
        contents.receipts([&](const Scenario::Receipt& receipt) {
            writer.value({{"recordId", receipt.recordId},
                          {"laneId", receipt.laneId},
                          {"observedAt", toJson(receipt.observedAt)},
                          {"outcome", nameOf(receipt.outcome)}});
        });
    });
}

void writeAssessment(const SnapshotContents& contents, json::PrettyWriter& writer) {
    const StoredAssessment& assessment = contents.assessment;
    writer.members({{"question", assessment.question},
                    {"asOf", toJson(assessment.asOf)},
                    {"naiveVerdict", nameOf(assessment.naiveVerdict)},
                    {"governedVerdict", nameOf(assessment.governedVerdict)},
                    {"summaryStale", assessment.summaryStale},
                    {"decisionPrevented", assessment.decisionPrevented}});
    writer.key("newerEvidenceRecordIds").arrayOf(assessment.newerEvidenceRecordIds, std::identity());
    writer.key("laneAssessments")
        .arrayOf(assessment.laneAssessments, [](const StoredAssessment::LaneAssessment& lane) -> Json {
            return {{"id", lane.id},
                    {"label", lane.label},
                    {"state", nameOf(lane.state)},
                    {"outcome", lane.outcome ? Json(nameOf(*lane.outcome)) : Json()},
                    {"evidenceRecordId", textOrNull(lane.evidenceRecordId.value_or(""))}};
        });
    writer.key("evidenceQuality").object([&] {
        contents.asCited([&](const Record& record) {
            writer.key(record.id).value(toJson(qualityAt(record, assessment.asOf)));
        });
    });
}

/// A history can be too large for a tree, so its claims are written one at a time.
void writeWithHistory(const Record& record, std::string_view history, json::PrettyWriter& writer) {
    Json members = toJson(record);
    const Json claims = std::move(members["claims"]);
    members.erase("claims");
    writer.object([&] {
        writer.members(members);
        writer.key("claims").array([&] {
            for (const Json& claim : claims)
                writer.value(claim);
            forEachHistoryClaim(history, [&](const Claim& claim) {
                writer.value({{"text", claim.text}, {"sourceIds", claim.sourceIds}});
            });
        });
    });
}

void writeRecords(const SnapshotContents& contents, json::PrettyWriter& writer) {
    std::string_view history = contents.history;
    contents.asListed([&](const Record& record) {
        if (history.empty())
            writer.value(toJson(record));
        else
            writeWithHistory(record, std::exchange(history, {}), writer);
    });
}

} // namespace

void writeSnapshot(const SnapshotContents& contents, const Sink& sink) {
    json::PrettyWriter writer(sink);
    writer.object([&] {
        writer.key("format").value(snapshotFormat);
        writer.key("scenario").object([&] { writeScenario(contents, writer); });
        writer.key("assessment").object([&] { writeAssessment(contents, writer); });
        writer.key("records").array([&] { writeRecords(contents, writer); });
    });
}

void writeSnapshot(const Snapshot& snapshot, Instant asOf, const Sink& sink) {
    std::vector<std::size_t> cited = snapshot.binding().receipts;
    cited.insert(cited.begin(), snapshot.binding().summary);
    std::vector<std::size_t> listed = cited;
    std::ranges::sort(listed);
    const auto recordsAt = [&](const std::vector<std::size_t>& positions) {
        return [&](const std::function<void(const Record&)>& visit) {
            for (const std::size_t position : positions)
                visit(snapshot.records()->records[position]);
        };
    };
    const auto receipts = [&](const auto& visit) {
        std::ranges::for_each(snapshot.scenario().receipts, visit);
    };
    writeSnapshot({snapshot.scenario(), receipts, computeAssessment(snapshot, asOf), recordsAt(cited),
                   recordsAt(listed)},
                  sink);
}

std::string snapshotText(const Snapshot& snapshot, Instant asOf) {
    std::string text;
    writeSnapshot(snapshot, asOf, [&](std::string_view part) { text += part; });
    return text;
}

} // namespace stillgreen
