#include "snapshots/diagnostic/from_assessment.h"

#include "core/reconcile/hints.h"
#include "core/time/duration.h"
#include "snapshots/diagnostic/draft.h"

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
    // The format has no word for a success that vouches for nothing, except an expired record.
    if (verdict.reason == Reason::TooShort || verdict.reason == Reason::InvalidEvidence) {
        record.validUntil = *run.endedAt - tick;
        record.summary =
            verdict.reason == Reason::TooShort
                ? fmt::format("This run took {}, less than the minimum of {}, so it vouches for nothing.",
                              formatDuration(std::chrono::floor<std::chrono::seconds>(run.length())),
                              formatDuration(*verdict.lane->settingsAt(asOf).minRuntime))
                : "This run's own record had errors, so it vouches for nothing.";
    }
    if (verdict.reason == Reason::Unmet || verdict.reason == Reason::StaleInput) {
        record.validUntil = *run.endedAt - tick;
        record.summary = fmt::format("This run {}, so it vouches for nothing.",
                                     verdict.reason == Reason::Unmet
                                         ? "did not meet what its lane requires"
                                         : "began without good input from a lane that it needs");
    }
    if (verdict.reason == Reason::KeepsSkipping) {
        record.validUntil = asOf - tick;
        record.summary =
            fmt::format("The lane has skipped {} times since this run, so it vouches for nothing.",
                        verdict.skippedInARow);
    }
    return record;
}

void addLane(const LaneVerdict& verdict, Instant asOf, SnapshotDraft& draft) {
    const Lane& lane = *verdict.lane;
    const Instant dueAt = dueTimeFor(verdict, asOf);
    draft.addLane({lane.id(), lane.labelAt(asOf), dueAt});

    // The format reads only a lane's newest receipt, so any that ended from here on would mislead.
    Instant limit = dueAt;
    if (verdict.state() == LaneState::Healthy || verdict.state() == LaneState::Attention) {
        draft.addReceipt(decidingRecord(verdict, asOf));
        limit = verdict.deciding != nullptr ? *verdict.deciding->endedAt : asOf;
    }
    const auto results = lane.resultsBy(asOf);
    const auto recent = results.last(std::min(results.size(), recentResults));
    for (const Run* run : std::views::reverse(recent)) {
        if (*run->endedAt < limit) {
            draft.addReceipt(receiptRecord(*run, lane.labelAt(asOf), limit - tick));
            limit = *run->endedAt;
        }
    }
}

} // namespace

Result<Snapshot> snapshotOf(const Assessment& assessment) {
    SnapshotDraft draft(assessment.fleet->question, assessment.asOf);
    for (const LaneVerdict& verdict : assessment.lanes)
        addLane(verdict, assessment.asOf, draft);

    if (assessment.dashboard != nullptr)
        return std::move(draft).finish(*assessment.dashboard,
                                       "The newest dashboard verdict at the time of export.");
    return std::move(draft).finish(
        {"List of last results", assessment.naive, assessment.asOf, {assessment.asOf}},
        "No dashboard was reported. This is what a list of each lane's last result showed, however old they "
        "were.");
}

} // namespace stillgreen
