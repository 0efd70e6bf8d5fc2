#include "snapshots/diagnostic/stored_assessment.h"

#include "core/base/id_index.h"
#include "core/base/text.h"
#include "core/reconcile/assessment.h"
#include "snapshots/diagnostic/show.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

using diagnostic::show;
std::string show(bool flag) {
    return flag ? "true" : "false";
}

std::string show(const Issue& issue) {
    return fmt::format("the {} {} at {}", nameOf(issue.severity), nameOf(issue.code), issue.path);
}
std::string show(const StoredAssessment::LaneAssessment& lane) {
    return "the lane " + inQuotes(lane.id);
}
template <class Value>
std::string show(const std::optional<Value>& value) {
    return value ? show(*value) : "null";
}

[[noreturn]] void differ(std::string_view path, std::string_view stored, std::string_view computed) {
    throw Refusal(
        {.code = ProblemCode::AssessmentMismatch,
         .message = fmt::format("the file says {}, but its evidence gives {}", stored, computed),
         .where = {.path = fmt::format("assessment.{}", path)},
         .help = "It was edited after it was written. Generate it again from its scenario and records."});
}

template <class Value>
void same(std::string_view path, const Value& stored, const Value& computed) {
    if (stored != computed)
        differ(path, show(stored), show(computed));
}

template <class Item, class Equal = std::ranges::equal_to>
void sameList(std::string_view path, const std::vector<Item>& stored, const std::vector<Item>& computed,
              Equal equal = {}) {
    const auto [left, right] = std::ranges::mismatch(stored, computed, equal);
    if (left != stored.end() || right != computed.end())
        differ(fmt::format("{}.{}", path, left - stored.begin()),
               left != stored.end() ? show(*left) : "nothing",
               right != computed.end() ? show(*right) : "nothing");
}

void sameLanes(const std::vector<StoredAssessment::LaneAssessment>& stored,
               const std::vector<StoredAssessment::LaneAssessment>& computed) {
    const auto [left, right] = std::ranges::mismatch(stored, computed);
    if (left != stored.end() && right != computed.end()) {
        const std::string path = fmt::format("laneAssessments.{}.", left - stored.begin());
        same(path + "id", left->id, right->id);
        same(path + "label", left->label, right->label);
        same(path + "state", left->state, right->state);
        same(path + "outcome", left->outcome, right->outcome);
        same(path + "evidenceRecordId", left->evidenceRecordId, right->evidenceRecordId);
    }
    sameList("laneAssessments", stored, computed);
}

void sameQualities(const std::vector<StoredAssessment::EvidenceQuality>& stored,
                   const std::vector<StoredAssessment::EvidenceQuality>& computed) {
    const auto sameIssue = [](const Issue& left, const Issue& right) {
        return left.code == right.code && left.severity == right.severity && left.path == right.path;
    };
    const IdIndex storedIds(stored, &StoredAssessment::EvidenceQuality::recordId);
    std::vector<bool> expected(stored.size());
    for (const auto& [id, quality] : computed) {
        const auto position = storedIds.find(id);
        if (!position)
            differ("evidenceQuality." + id, "nothing", show(quality.state));
        expected[*position] = true;
        const Quality& found = stored[*position].quality;
        if (found.state != quality.state || !std::ranges::equal(found.issues, quality.issues, sameIssue)) {
            same("evidenceQuality." + id + ".state", found.state, quality.state);
            sameList("evidenceQuality." + id + ".issues", found.issues, quality.issues, sameIssue);
        }
    }
    for (std::size_t index = 0; index < stored.size(); ++index)
        if (!expected[index])
            differ("evidenceQuality." + stored[index].recordId, show(stored[index].quality.state),
                   "no such entry");
}

} // namespace

StoredAssessment computeAssessment(const Snapshot& snapshot, Instant asOf) {
    const Scenario& scenario = snapshot.scenario();
    const Assessment assessment = assess(snapshot.scenarioFleet(), asOf);
    StoredAssessment stored{scenario.question,
                            asOf,
                            assessment.naive,
                            assessment.governed(),
                            assessment.dashboardIsStale(),
                            assessment.isFalseGreen()};

    for (const Scenario::Receipt& receipt : scenario.receipts)
        if (receipt.observedAt > scenario.summary.observedAt && receipt.observedAt <= asOf)
            stored.newerEvidenceRecordIds.push_back(receipt.recordId);

    for (const LaneVerdict& verdict : assessment.lanes) {
        stored.laneAssessments.push_back({verdict.lane->id(), verdict.lane->labelAt(asOf), verdict.state()});
        if (verdict.deciding != nullptr) {
            stored.laneAssessments.back().outcome = verdict.deciding->outcome;
            stored.laneAssessments.back().evidenceRecordId = verdict.deciding->recordId;
        }
    }

    const auto addQuality = [&](std::size_t position) {
        const Record& record = snapshot.records()->records[position];
        stored.evidenceQuality.push_back({record.id, qualityAt(record, asOf)});
    };
    stored.evidenceQuality.reserve(1 + scenario.receipts.size());
    addQuality(snapshot.binding().summary);
    std::ranges::for_each(snapshot.binding().receipts, addQuality);
    return stored;
}

Result<void> requireSame(const StoredAssessment& stored, const StoredAssessment& computed) {
    return catching([&] {
        same("question", stored.question, computed.question);
        same("asOf", stored.asOf, computed.asOf);
        same("naiveVerdict", stored.naiveVerdict, computed.naiveVerdict);
        same("governedVerdict", stored.governedVerdict, computed.governedVerdict);
        same("summaryStale", stored.summaryStale, computed.summaryStale);
        same("decisionPrevented", stored.decisionPrevented, computed.decisionPrevented);
        sameList("newerEvidenceRecordIds", stored.newerEvidenceRecordIds, computed.newerEvidenceRecordIds);
        sameLanes(stored.laneAssessments, computed.laneAssessments);
        sameQualities(stored.evidenceQuality, computed.evidenceQuality);
    });
}

} // namespace stillgreen
