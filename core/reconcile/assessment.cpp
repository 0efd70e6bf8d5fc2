#include "core/reconcile/assessment.h"

#include <algorithm>

namespace stillgreen {

bool Assessment::dashboardIsStale() const {
    return dashboard != nullptr &&
           (newerReceipts > 0 || dashboard->validity.stateAt(asOf) != QualityState::Valid);
}

void AssessmentSummary::tally(const LaneVerdict& verdict, bool lastResultIsRed, int step) {
    const Reason reason = verdict.reason;
    barringGreen += verdict.barsGreen() ? step : 0;
    lanesByState.at(static_cast<std::size_t>(stateOf(reason))) += step;
    if (verdict.state() == LaneState::Healthy && verdict.restsOnAgent())
        healthyByAgent += step;
    if (lastResultIsRed)
        redLastResults += step;
    if (reason == Reason::Paused)
        paused += step;
    if (reason == Reason::Paused && lastResultIsRed)
        pausedAfterFailure += step;
}

void AssessmentSummary::conclude(const Fleet& fleet, Instant instant) {
    if (const Dashboard* inForce = fleet.dashboardAt(instant))
        naive = inForce->verdict;
    else
        naive = redLastResults == 0 ? Verdict::Healthy : Verdict::Attention;
    hasIncompleteInput = !fleet.incompleteAt(instant).empty();
    if (troubleCount() > 0)
        standing = Standing::Attention;
    else if (dueCount() > 0 && !hasDoubts())
        standing = Standing::Healthy;
    else
        standing = Standing::Unverified;
}

const LaneVerdict* Assessment::lane(std::string_view id) const {
    const auto found =
        std::ranges::find_if(lanes, [&](const LaneVerdict& each) { return each.lane->id() == id; });
    return found != lanes.end() ? &*found : nullptr;
}

Assessment assess(std::shared_ptr<const Fleet> fleet, Instant asOf, std::span<const std::string> only) {
    const std::unordered_set<std::string_view> wanted(only.begin(), only.end());
    const Dashboard* const dashboard = fleet->dashboardAt(asOf);
    Assessment assessment{{}, {}, asOf, {}, dashboard};

    assessment.lanes.reserve(only.empty() ? fleet->lanes.size() : only.size());

    for (const LanePointer& shared : fleet->lanes) {
        const Lane& lane = *shared;
        if (!only.empty() && !lane.isAmong(wanted))
            continue;
        if (dashboard != nullptr && assessment.newerReceipts < maxNewerReceiptsCounted)
            assessment.newerReceipts += lane.countEnded(dashboard->observedAt, asOf);
        if (!lane.existsAt(asOf)) {
            assessment.absent.push_back(&lane);
            continue;
        }
        const LaneVerdict& verdict = assessment.lanes.emplace_back(judge(lane, asOf));
        assessment.holdsUntil = std::min(assessment.holdsUntil, verdict.holdsUntil);
        assessment.tally(verdict, !lastResultLooksGreen(lane, asOf), 1);
    }

    assessment.newerReceipts = std::min(assessment.newerReceipts, maxNewerReceiptsCounted);
    assessment.conclude(*fleet, asOf);
    assessment.fleet = std::move(fleet);
    return assessment;
}

bool lastResultLooksGreen(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    return results.empty() || results.back()->outcome == Outcome::Success;
}

} // namespace stillgreen
