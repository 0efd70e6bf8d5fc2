#include "core/reconcile/assessment.h"

#include <algorithm>

namespace stillgreen {

bool Assessment::dashboardIsStale() const {
    return dashboard != nullptr &&
           (newerReceipts > 0 || dashboard->validity.stateAt(asOf) != QualityState::Valid);
}

Instant Assessment::nextChange() const {
    Instant next = fleet->eventAfter(asOf);
    if (dashboard != nullptr && dashboard->validity.until >= asOf)
        next = std::min(next, dashboard->validity.until + tick);
    for (const LaneVerdict& verdict : lanes)
        next = std::min(next, verdict.reasonHoldsUntil);
    return next;
}

std::size_t Assessment::count(LaneState state) const {
    return std::ranges::count(lanes, state, &LaneVerdict::state);
}

const LaneVerdict* Assessment::lane(std::string_view id) const {
    const auto found =
        std::ranges::find_if(lanes, [&](const LaneVerdict& each) { return each.lane->id() == id; });
    return found != lanes.end() ? &*found : nullptr;
}

Assessment assess(std::shared_ptr<const Fleet> fleet, Instant asOf, std::span<const std::string> only) {
    Assessment assessment{.asOf = asOf, .dashboard = fleet->dashboardAt(asOf), .naive = Verdict::Healthy};
    const Dashboard* const dashboard = assessment.dashboard;
    assessment.lanes.reserve(only.empty() ? fleet->lanes.size() : only.size());

    for (const LanePointer& shared : fleet->lanes) {
        const Lane& lane = *shared;
        if (!only.empty() && std::ranges::find(only, lane.id()) == only.end())
            continue;
        if (dashboard != nullptr && assessment.newerReceipts < maxNewerReceiptsCounted)
            assessment.newerReceipts += lane.countEnded(dashboard->observedAt, asOf);
        if (!lane.existsAt(asOf))
            continue;
        const LaneVerdict& verdict = assessment.lanes.emplace_back(judge(lane, asOf));
        assessment.holdsUntil = std::min(assessment.holdsUntil, verdict.holdsUntil);
        if (dashboard == nullptr && !lastResultLooksGreen(lane, asOf))
            assessment.naive = Verdict::Attention;
    }

    if (dashboard != nullptr)
        assessment.naive = dashboard->verdict;
    assessment.newerReceipts = std::min(assessment.newerReceipts, maxNewerReceiptsCounted);
    if (assessment.dueCount() > 0)
        assessment.standing = assessment.troubleCount() > 0 ? Standing::Attention : Standing::Healthy;
    assessment.fleet = std::move(fleet);
    return assessment;
}

bool lastResultLooksGreen(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    return results.empty() || results.back()->outcome == Outcome::Success;
}

} // namespace stillgreen
