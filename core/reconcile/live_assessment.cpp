#include "core/reconcile/live_assessment.h"

#include <algorithm>
#include <utility>

namespace stillgreen {

LiveAssessment::Transitions LiveAssessment::moveTo(Instant asOf) {
    Transitions transitions;
    beginStep(asOf);
    endStep(transitions);
    return transitions;
}

LiveAssessment::Transitions LiveAssessment::replaceAll(Fleet fleet, Instant asOf) {
    const Fleet earlier = std::exchange(fleet_, std::move(fleet));
    published_.reset();
    std::unordered_map<std::string_view, LanePointer> unmatched;
    for (const LanePointer& lane : earlier.lanes)
        unmatched.emplace(lane->id(), lane);

    Transitions transitions;
    beginStep(asOf);
    for (const LanePointer& lane : fleet_.lanes) {
        const auto old = unmatched.extract(lane->id());
        replace(old ? old.mapped() : nullptr, lane, transitions);
    }
    for (const auto& [id, gone] : unmatched)
        replace(gone, nullptr, transitions);
    endStep(transitions);
    return transitions;
}

LiveAssessment::Transitions LiveAssessment::replaceSome(Fleet part, Instant asOf) {
    fleet_.dashboards = std::move(part.dashboards);
    published_.reset();

    Transitions transitions;
    beginStep(asOf);
    for (const LanePointer& lane : part.lanes) {
        auto place = std::ranges::lower_bound(fleet_.lanes, lane->id(), {}, &Lane::id);
        if (place == fleet_.lanes.end() || (*place)->id() != lane->id())
            place = fleet_.lanes.insert(place, nullptr);
        replace(std::exchange(*place, lane), lane, transitions);
    }
    endStep(transitions);
    return transitions;
}

Instant LiveAssessment::nextDeadline() const {
    const auto dashboard = std::ranges::upper_bound(fleet_.dashboards, asOf_, {}, &Dashboard::observedAt);
    return std::min({dashboard != fleet_.dashboards.end() ? dashboard->observedAt : never,
                     dashboardAbandonedAt_, deadlines_.empty() ? never : deadlines_.begin()->first});
}

Assessment LiveAssessment::assessment() {
    if (!published_)
        published_ = std::make_shared<const Fleet>(fleet_);
    Assessment whole{summary_,
                     published_,
                     asOf_,
                     {},
                     naiveDashboardIn(*published_),
                     std::min(newerReceipts_, maxNewerReceiptsCounted)};
    whole.lanes.reserve(fleet_.lanes.size());
    for (const LanePointer& lane : fleet_.lanes)
        if (const std::optional<LaneVerdict>& verdict = shares_.at(lane.get()).verdict)
            whole.lanes.push_back(*verdict);
        else
            whole.absent.push_back(lane.get());
    return whole;
}

Assessment LiveAssessment::trouble(std::size_t most) const {
    const auto part = std::make_shared<Fleet>();
    part->dashboards = fleet_.dashboards;
    part->horizon = fleet_.horizon;
    part->incompleteInputs = fleet_.incompleteInputs;
    Assessment worst{summary_,
                     part,
                     asOf_,
                     {},
                     naiveDashboardIn(*part),
                     std::min(newerReceipts_, maxNewerReceiptsCounted)};
    for (auto next = inTrouble_.begin(); next != inTrouble_.end() && worst.lanes.size() < most; ++next) {
        const Share& share = shares_.at(next->second);
        part->lanes.push_back(share.lane);
        worst.lanes.push_back(*share.verdict);
    }
    return worst;
}

void LiveAssessment::beginStep(Instant asOf) {
    if (asOf < asOf_) {
        deadlines_.clear();
        for (auto& [lane, share] : shares_)
            deadlines_.emplace(share.deadline = asOf, lane);
    }
    asOf_ = asOf;
}

const Dashboard* LiveAssessment::naiveDashboardIn(const Fleet& fleet) const {
    return naiveDashboard_ ? &fleet.dashboards[*naiveDashboard_] : nullptr;
}

void LiveAssessment::chooseNaiveDashboard() {
    const std::vector<const Dashboard*> dashboards = fleet_.dashboardsAt(asOf_);
    dashboardAbandonedAt_ = never;
    for (const Dashboard* each : dashboards)
        if (abandonedAt(*each) > asOf_)
            dashboardAbandonedAt_ = std::min(dashboardAbandonedAt_, abandonedAt(*each));
    const Dashboard* dashboard = naiveDashboardAmong(dashboardJudge_.compare(dashboards, asOf_));
    naiveDashboard_.reset();
    if (dashboard != nullptr)
        naiveDashboard_ = dashboard - fleet_.dashboards.data();

    // Newer runs are counted from that dashboard, so they are counted again when it changes.
    const Instant observedAt = dashboard != nullptr ? dashboard->observedAt : never;
    if (std::exchange(dashboardObservedAt_, observedAt) == observedAt)
        return;
    newerReceipts_ = 0;
    for (auto& [lane, share] : shares_) {
        share.newerReceipts = lane->countEnded(observedAt, asOf_);
        newerReceipts_ += share.newerReceipts;
    }
}

void LiveAssessment::endStep(Transitions& transitions) {
    while (!deadlines_.empty() && deadlines_.begin()->first <= asOf_) {
        const LanePointer lane = shares_.at(deadlines_.begin()->second).lane;
        replace(lane, lane, transitions);
    }
    summary_.holdsUntil = holdsUntil_.empty() ? never : *holdsUntil_.begin();
    chooseNaiveDashboard();
    summary_.conclude(fleet_, asOf_, naiveDashboardIn(fleet_));
}

void LiveAssessment::replace(const LanePointer& old, const LanePointer& current, Transitions& transitions) {
    const std::optional<Reason> before = old ? remove(*old) : std::nullopt;
    const std::optional<LaneVerdict> after = current ? add(current) : std::nullopt;
    if (after)
        dashboardJudge_.setLane(ComparedLane::of(*current, asOf_, after->reason));
    else if (old)
        dashboardJudge_.removeLane(old->id());
    if (before != (after ? std::optional(after->reason) : std::nullopt))
        transitions.push_back({after ? current : old, before, after});
}

std::optional<Reason> LiveAssessment::remove(const Lane& lane) {
    const auto removed = shares_.extract(&lane);
    const Share& share = removed.mapped();
    deadlines_.erase({share.deadline, &lane});
    newerReceipts_ -= share.newerReceipts;
    if (!share.verdict)
        return std::nullopt;
    summary_.tally(lane.id(), *share.verdict, share.isRed, -1);
    inTrouble_.erase({share.verdict->state(), lane.id()});
    holdsUntil_.erase(holdsUntil_.find(share.verdict->holdsUntil));
    return share.verdict->reason;
}

std::optional<LaneVerdict> LiveAssessment::add(const LanePointer& lane) {
    Share& share = shares_[lane.get()];
    share = {.lane = lane,
             .newerReceipts = lane->countEnded(dashboardObservedAt_, asOf_),
             .deadline = lane->eventAfter(asOf_)};
    newerReceipts_ += share.newerReceipts;
    if (lane->existsAt(asOf_)) {
        ++judgements_;
        share.verdict = judge(*lane, asOf_);
        share.deadline = share.verdict->unchangedUntil;
        share.isRed = !lastResultLooksGreen(*lane, asOf_);
        summary_.tally(lane->id(), *share.verdict, share.isRed, 1);
        holdsUntil_.insert(share.verdict->holdsUntil);
        if (isTrouble(share.verdict->state()))
            inTrouble_[{share.verdict->state(), lane->id()}] = lane.get();
    }
    if (share.deadline < never)
        deadlines_.emplace(share.deadline, lane.get());
    return share.verdict;
}

} // namespace stillgreen
