#include "core/incidents/incidents.h"

#include "core/base/secrets.h"
#include "core/incidents/causes.h"
#include "core/reconcile/run_verdict.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace stillgreen {
namespace {

/// Trouble that lasts this long opens an incident, whatever `alertAfter` and `alertDelay` say.
constexpr Duration longestUntold = std::chrono::days(7);

/// Follows one lane through every instant at which an incident could open, change or close.
class IncidentWalk {
public:
    IncidentWalk(const LanePointer& lane, Instant from, bool startsClean)
        : lane_(*lane), judge_(*lane), found_{lane}, calmSince_(from) {
        found_.certainFrom = startsClean ? distantPast : never;
        if (startsClean) {
            troubleSince_ = lane_.atHorizon().troubleSince;
            windowBegan_ = lane_.atHorizon().maintenanceSince;
        }
    }

    /// Reopens an incident that was open at the horizon. Only for a walk that begins there.
    void carryOn(const CarriedIncident& carried) {
        Incident& incident = begin(carried.openedAt, carried.troubleSince.value_or(carried.openedAt),
                                   fromName<Reason>(carried.reason).value_or(Reason::Failed));
        incident.latestReason = fromName<Reason>(carried.latestReason).value_or(incident.reason);
        incident.causedByOutage = carried.causedByOutage;
        incident.latestReasonAt = unlessNever(lane_.atHorizon().latestReasonAt).value_or(carried.openedAt);
    }

    LaneIncidents until(Instant to) && {
        for (Instant at = calmSince_; at <= to; at = found_.nextChange) {
            found_.verdict = lane_.existsAt(at) ? std::optional(judge_.at(at)) : std::nullopt;
            step(at);
            found_.nextChange = nextStepAfter(at);
        }
        found_.progress = {troubleSince_, windowBegan_, open() != nullptr ? open()->latestReasonAt : never};
        for (const Remark& remark : lane_.remarks()) {
            const Instant about = remark.about.value_or(remark.at);
            const auto incident = std::ranges::upper_bound(found_.incidents, about, {}, &Incident::closedAt);
            if (remark.at <= to && incident != found_.incidents.end() && incident->isOpenAt(about))
                incident->remarks.push_back(remark);
        }
        return std::move(found_);
    }

private:
    Incident* open() {
        if (found_.incidents.empty() || !found_.incidents.back().isOpen())
            return nullptr;
        return &found_.incidents.back();
    }

    Incident& begin(Instant at, Instant troubleSince, Reason reason) {
        return found_.incidents.emplace_back(Incident{.id = incidentIdOf(lane_.firstId(), at),
                                                      .lane = lane_.id(),
                                                      .reason = reason,
                                                      .troubleSince = troubleSince,
                                                      .openedAt = at,
                                                      .latestReason = reason,
                                                      .latestReasonAt = at});
    }

    Instant nextStepAfter(Instant at) {
        Instant next = std::min(lane_.eventAfter(at), found_.verdict ? found_.verdict->nextDeadline : never);
        if (troubleSince_ < never && open() == nullptr)
            for (const Instant threshold :
                 {troubleSince_ + lane_.settingsAt(at).alertDelay, troubleSince_ + longestUntold})
                if (threshold > at)
                    next = std::min(next, threshold);
        return next;
    }

    void step(Instant at) {
        const std::optional<LaneVerdict>& verdict = found_.verdict;
        // Nothing opens or closes during a maintenance window. What happened in it counts when it ends.
        if (verdict && verdict->inMaintenance) {
            windowBegan_ = std::min(windowBegan_, at);
            return;
        }
        const Instant since = std::min(std::exchange(windowBegan_, never), at);
        if (verdict && isTrouble(verdict->state())) {
            stepInTrouble(*verdict, at);
            return;
        }

        const bool wasInTrouble = std::exchange(troubleSince_, never) < never;
        if (wasInTrouble)
            calmSince_ = at;
        const bool isCounted = verdict && verdict->reason != Reason::Paused;
        if (Incident* incident = open()) {
            const bool hasEvidence = lane_.hasEvidenceBetween(since - tick, at);
            if (!isCounted || (wasInTrouble && !hasEvidence) || hasRecoveredSince(incident->openedAt, at)) {
                incident->closedAt = at;
                if (!verdict)
                    incident->closedBy = ClosedBy::Retired;
                else if (!isCounted)
                    incident->closedBy = ClosedBy::Paused;
                else
                    incident->closedBy = hasEvidence ? ClosedBy::Recovered : ClosedBy::Changed;
            }
        }
        if (found_.certainFrom == never && (!isCounted || hasRecoveredSince(calmSince_, at))) {
            found_.certainFrom = at;
            found_.incidents.clear();
        }
    }

    void stepInTrouble(const LaneVerdict& verdict, Instant at) {
        troubleSince_ = std::min(troubleSince_, at);
        if (Incident* incident = open()) {
            if (std::exchange(incident->latestReason, verdict.reason) != verdict.reason)
                incident->latestReasonAt = at;
            return;
        }
        const LaneSettings& settings = lane_.settingsAt(at);
        const bool isBadEnough = !isBadRun(verdict.reason) || settings.alertAfter == 1 ||
                                 lastRunsAre(true, settings.alertAfter, distantPast, at);
        if (at >= troubleSince_ + longestUntold || (at >= troubleSince_ + settings.alertDelay && isBadEnough))
            begin(at, troubleSince_, verdict.reason).causedByOutage =
                verdict.unobservedCause > UnobservedCause::NoImport;
    }

    bool hasRecoveredSince(Instant since, Instant at) const {
        const std::int64_t count = lane_.settingsAt(at).recoverAfter;
        return found_.verdict->state() == LaneState::Healthy &&
               (count == 1 || lastRunsAre(false, count, since, at));
    }

    /// Whether the deciding host's last `count` results all ended at `since` or later, and were all bad (if
    /// `bad`) or all good.
    bool lastRunsAre(bool bad, std::size_t count, Instant since, Instant at) const {
        const LaneSettings& settings = lane_.settingsAt(at);
        const Run* deciding = found_.verdict->deciding;
        const bool anyHost =
            deciding == nullptr || settings.hosts.rule == Hosts::Rule::Any || deciding->host.empty();

        // The search can stop at a result that ended before `relevantSince` of `count` others, since it ranks
        // below them all.
        std::vector<const Run*> runs;
        Instant relevant = never;
        for (const Run* run : std::views::reverse(lane_.resultsBy(at))) {
            if (runs.size() >= count && *run->endedAt < relevant)
                break;
            if (!anyHost && run->host != deciding->host)
                continue;
            if (runs.size() < count)
                relevant = std::min(relevant, relevantSince(run->anchor(), run->scheduledAt, settings.early));
            runs.push_back(run);
        }
        sortDecidingFirst(runs, lane_, settings);
        return runs.size() >= count && std::ranges::all_of(std::span(runs).first(count), [&](const Run* run) {
                   return *run->endedAt >= since && isBadRun(verdictOn(lane_, *run, settings)) == bad;
               });
    }

    const Lane& lane_;
    LaneJudge judge_;
    LaneIncidents found_;
    Instant calmSince_;
    Instant troubleSince_ = never;
    Instant windowBegan_ = never;
};

} // namespace

std::string incidentIdOf(const std::string& firstLaneId, Instant openedAt) {
    return sha256(firstLaneId + '@' + formatInstant(openedAt)).substr(0, 12);
}

const Remark* Incident::acknowledgementAt(Instant instant) const {
    instant = std::min(instant, closedAt - tick);
    Instant withdrawnAt = distantPast;
    for (const Remark& remark : remarks)
        if (remark.isWithdrawal && remark.at <= instant)
            withdrawnAt = remark.at;
    for (const Remark& remark : std::views::reverse(remarks))
        if (remark.kind == EventKind::Ack && remark.at > withdrawnAt &&
            Span{remark.at, remark.until}.contains(instant))
            return &remark;
    return nullptr;
}

std::vector<LaneIncidents> incidentsOf(const Fleet& fleet, Instant from, Instant to) {
    std::vector<LaneIncidents> lanes;
    lanes.reserve(fleet.lanes.size());
    std::unordered_map<std::string_view, const CarriedIncident*> carried;
    if (from <= fleet.horizon)
        for (const CarriedIncident& incident : fleet.openAtHorizon)
            carried.emplace(incident.lane, &incident);
    for (const LanePointer& lane : fleet.lanes) {
        IncidentWalk walk(lane, std::max(from, fleet.horizon), from <= fleet.horizon);
        if (const auto found = carried.find(lane->firstId()); found != carried.end())
            walk.carryOn(*found->second);
        lanes.push_back(std::move(walk).until(to));
    }
    findCauses(lanes);
    // The cause of an incident from before the horizon may have been pruned, so use the stored one.
    for (LaneIncidents& lane : lanes) {
        if (const auto found = carried.find(lane.lane->firstId()); found != carried.end()) {
            const std::string& id = found->second->causedBy;
            const Lane* cause = id.empty() ? nullptr : fleet.lane(id);
            lane.incidents.front().causedBy = cause != nullptr ? cause->id() : id;
        }
    }
    return lanes;
}

CarriedIncident toCarry(const Incident& incident, const Lane& lane) {
    return {lane.firstId(),
            incident.openedAt,
            std::string(nameOf(incident.reason)),
            std::string(nameOf(incident.latestReason)),
            incident.troubleSince,
            incident.causedBy,
            incident.causedByOutage};
}

} // namespace stillgreen
