#include "core/reconcile/assessment.h"

#include "core/reconcile/dashboard_judge.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// The dashboard that gives the naive answer. Lanes are compared with dashboards only if there is a choice.
const Dashboard* naiveDashboardOf(const Fleet& fleet, const Assessment& assessment) {
    const std::vector<const Dashboard*> dashboards = fleet.dashboardsAt(assessment.asOf);
    if (dashboards.size() < 2 || assessment.troubleCount() == 0)
        return fleet.dashboardAt(assessment.asOf);
    DashboardJudge dashboardJudge;
    auto verdict = assessment.lanes.begin();
    for (const LanePointer& lane : fleet.lanes) {
        if (verdict != assessment.lanes.end() && verdict->lane == lane.get())
            dashboardJudge.setLane(ComparedLane::of(*lane, assessment.asOf, verdict++->reason));
        else if (lane->existsAt(assessment.asOf))
            dashboardJudge.setLane(ComparedLane::of(*lane, assessment.asOf, std::nullopt));
    }
    return naiveDashboardAmong(dashboardJudge.compare(dashboards, assessment.asOf));
}

} // namespace

bool isStale(const Dashboard& dashboard, std::size_t newerReceipts, Instant asOf) {
    return newerReceipts > 0 || dashboard.validity.stateAt(asOf) != QualityState::Valid;
}

bool Assessment::dashboardIsStale() const {
    return dashboard != nullptr && isStale(*dashboard, newerReceipts, asOf);
}

std::size_t Assessment::receiptsNewerThan(const Dashboard& observed) const {
    std::size_t count = 0;
    for (const LaneVerdict& verdict : lanes)
        count += verdict.lane->countEnded(observed.observedAt, asOf);
    for (const Lane* each : absent)
        count += each->countEnded(observed.observedAt, asOf);
    return std::min(count, maxNewerReceiptsCounted);
}

void AssessmentSummary::tally(std::string_view id, const LaneVerdict& verdict, bool lastResultIsRed,
                              int step) {
    const Reason reason = verdict.reason;
    barringGreen += verdict.barsGreen() ? step : 0;
    lanesByState.at(static_cast<std::size_t>(stateOf(reason))) += step;
    if (verdict.state() == LaneState::Healthy && verdict.restsOnAgent())
        healthyByAgent += step;
    if (!isOurOwnLane(id)) {
        jobs += step;
        healthyJobs += verdict.state() == LaneState::Healthy ? step : 0;
    }
    if (lastResultIsRed)
        redLastResults += step;
    if (reason == Reason::Paused)
        paused += step;
    if (reason == Reason::Paused && lastResultIsRed)
        pausedAfterFailure += step;
}

void AssessmentSummary::conclude(const Fleet& fleet, Instant instant, const Dashboard* dashboard) {
    if (dashboard != nullptr)
        naive = dashboard->verdict;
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
    Assessment assessment{{}, std::move(fleet), asOf};

    assessment.lanes.reserve(only.empty() ? assessment.fleet->lanes.size() : only.size());

    for (const LanePointer& shared : assessment.fleet->lanes) {
        const Lane& lane = *shared;
        if (!only.empty() && !lane.isAmong(wanted))
            continue;
        if (!lane.existsAt(asOf)) {
            assessment.absent.push_back(&lane);
            continue;
        }
        const LaneVerdict& verdict = assessment.lanes.emplace_back(judge(lane, asOf));
        assessment.holdsUntil = std::min(assessment.holdsUntil, verdict.holdsUntil);
        assessment.tally(lane.id(), verdict, !lastResultLooksGreen(lane, asOf), 1);
    }

    assessment.dashboard = naiveDashboardOf(*assessment.fleet, assessment);
    if (assessment.dashboard != nullptr)
        assessment.newerReceipts = assessment.receiptsNewerThan(*assessment.dashboard);
    assessment.conclude(*assessment.fleet, asOf, assessment.dashboard);
    return assessment;
}

bool lastResultLooksGreen(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    return results.empty() || results.back()->outcome == Outcome::Success;
}

} // namespace stillgreen
