#include "snapshots/diagnostic/from_assessment.h"

#include "core/reconcile/hints.h"
#include "core/time/duration.h"
#include "snapshots/diagnostic/carried_history.h"
#include "snapshots/diagnostic/draft.h"
#include "snapshots/diagnostic/writer.h"

#include <fmt/core.h>

#include <ranges>

namespace stillgreen {
namespace {

/// A lane that is not due becomes due when its state would next change, so that an old export
/// turns to attention rather than staying quiet.
Instant dueTimeFor(const LaneVerdict& verdict, Instant asOf) {
    switch (verdict.state()) {
    case LaneState::NotDue:
        return std::min(verdict.holdsUntil < never ? verdict.holdsUntil : asOf + unscheduledValidity,
                        never - tick);
    case LaneState::Missing: return std::min(asOf, verdict.dueAt.value_or(asOf));
    default:
        return std::min(verdict.deciding != nullptr ? *verdict.deciding->endedAt : asOf,
                        verdict.dueAt.value_or(never));
    }
}

/// The format has no word for a skip, so a lane that has only ever skipped gets a receipt that says so.
Record onlySkippedRecord(const Lane& lane, Instant asOf) {
    const Run skips{.lane = lane.id(),
                    .endedAt = asOf,
                    .outcome = Outcome::PreservedLocal,
                    .summary = "Every run so far was skipped, so no work has been published."};
    return receiptRecord(skips, lane.labelAt(asOf), asOf);
}

Record decidingRecord(const LaneVerdict& verdict, Instant asOf) {
    if (verdict.deciding == nullptr)
        return onlySkippedRecord(*verdict.lane, asOf);
    const Run& run = *verdict.deciding;
    Record record =
        receiptRecord(run, verdict.lane->labelAt(asOf),
                      verdict.reason == Reason::Expired ? verdict.validUntil : verdict.holdsUntil - tick);
    if (run.outcome != Outcome::Success)
        record.validUntil =
            std::min(record.validUntil, verdict.nextDueAt.value_or(asOf + unscheduledValidity));
    // The format can show that a success does not count only by making its record expired.
    if (verdict.reason == Reason::TooShort) {
        record.validUntil = *run.endedAt - tick;
        record.summary =
            fmt::format("This run took {}, less than the minimum of {}, so it vouches for nothing.",
                        formatDuration(std::chrono::floor<std::chrono::seconds>(run.length())),
                        formatDuration(*verdict.lane->settingsAt(asOf).minRuntime));
    } else if (verdict.reason == Reason::InvalidEvidence) {
        record.validUntil = *run.endedAt - tick;
        record.summary = "This run's own record had errors, so it vouches for nothing.";
    } else if (verdict.reason == Reason::Unmet) {
        record.validUntil = *run.endedAt - tick;
        record.summary = "This run did not meet what its lane requires, so it vouches for nothing.";
    } else if (verdict.reason == Reason::StaleInput) {
        record.validUntil = *run.endedAt - tick;
        record.summary =
            "This run began without good input from a lane that it needs, so it vouches for nothing.";
    } else if (verdict.reason == Reason::KeepsSkipping) {
        record.validUntil = asOf - tick;
        record.summary =
            fmt::format("The lane has skipped {} times since this run, so it vouches for nothing.",
                        verdict.skippedInARow);
    }
    return record;
}

std::vector<Record> receiptsOf(const LaneVerdict& verdict, Instant asOf) {
    const Lane& lane = *verdict.lane;
    std::vector<Record> receipts;

    // The format reads only a lane's newest receipt, so any that ended from here on would mislead.
    Instant limit = dueTimeFor(verdict, asOf);
    if (verdict.state() == LaneState::Healthy || verdict.state() == LaneState::Attention) {
        receipts.push_back(decidingRecord(verdict, asOf));
        limit = verdict.deciding != nullptr ? *verdict.deciding->endedAt : asOf;
    }
    const auto results = lane.resultsBy(asOf);
    const auto recent = results.last(std::min(results.size(), recentResults));
    for (const Run* run : std::views::reverse(recent)) {
        if (*run->endedAt < limit) {
            receipts.push_back(receiptRecord(*run, lane.labelAt(asOf), limit - tick));
            limit = *run->endedAt;
        }
    }
    return receipts;
}

/// The dashboard to export, and the text that describes it in its record.
std::pair<Dashboard, std::string> dashboardOf(const Assessment& assessment) {
    if (assessment.dashboard != nullptr)
        return {*assessment.dashboard, "The newest dashboard verdict at the time of export."};
    return {{"List of last results", assessment.naive, assessment.asOf, {assessment.asOf}},
            "No dashboard was reported. This is what a list of each lane's last result showed, however old "
            "they were."};
}

Result<Snapshot> snapshotOf(std::span<const LaneVerdict> lanes, const Assessment& assessment) {
    const Instant asOf = assessment.asOf;
    SnapshotDraft draft(assessment.fleet->question, asOf);
    for (const LaneVerdict& verdict : lanes) {
        draft.addLane({verdict.lane->id(), verdict.lane->labelAt(asOf), dueTimeFor(verdict, asOf)});
        for (Record& receipt : receiptsOf(verdict, asOf))
            draft.addReceipt(std::move(receipt));
    }
    auto [dashboard, about] = dashboardOf(assessment);
    return std::move(draft).finish(dashboard, std::move(about));
}

/// Merges the snapshot of some lanes into the whole. That is valid because each lane is judged independently.
void addPart(const Snapshot& part, Scenario& scenario, StoredAssessment& whole) {
    std::ranges::copy(part.scenario().lanes, std::back_inserter(scenario.lanes));
    StoredAssessment own = computeAssessment(part, scenario.asOf);
    std::ranges::move(own.newerEvidenceRecordIds, std::back_inserter(whole.newerEvidenceRecordIds));
    std::ranges::move(own.laneAssessments, std::back_inserter(whole.laneAssessments));
    if (own.governedVerdict != Verdict::Healthy)
        whole.governedVerdict = own.governedVerdict;
    whole.summaryStale = whole.summaryStale || own.summaryStale;
    whole.decisionPrevented = whole.decisionPrevented || own.decisionPrevented;
}

} // namespace

Result<void> writeSnapshotOf(const Assessment& assessment, std::string_view history, const Sink& sink) {
    constexpr std::size_t lanesInPart = 500;
    std::span<const LaneVerdict> rest = assessment.lanes;
    const auto nextPart = [&] {
        const std::size_t count = std::min(lanesInPart, rest.size());
        return snapshotOf(std::exchange(rest, rest.subspan(count)).first(count), assessment);
    };
    const Snapshot first = TRY(nextPart());
    Scenario scenario = first.scenario();
    StoredAssessment stored = computeAssessment(first, assessment.asOf);
    while (!rest.empty())
        addPart(TRY(nextPart()), scenario, stored);

    auto [dashboard, about] = dashboardOf(assessment);
    Record summary = dashboardRecord(dashboard, std::move(about), scenario.lanes);
    if (assessment.hasDoubts()) {
        summary.tags.emplace_back(incompleteTag);
        summary.content += " Some evidence was missing, and could hide a failure.";
    }
    if (!history.empty())
        summary.sources.push_back(historySource(history, assessment.asOf));
    const auto records = [&](const std::function<void(const Record&)>& visit) {
        visit(summary);
        for (const LaneVerdict& verdict : assessment.lanes)
            std::ranges::for_each(receiptsOf(verdict, assessment.asOf), visit);
    };
    const auto receipts = [&](const std::function<void(const Scenario::Receipt&)>& visit) {
        for (const LaneVerdict& verdict : assessment.lanes)
            for (const Record& record : receiptsOf(verdict, assessment.asOf))
                visit(citationOf(record));
    };
    return catching([&] { writeSnapshot({scenario, receipts, stored, records, records, history}, sink); });
}

} // namespace stillgreen
