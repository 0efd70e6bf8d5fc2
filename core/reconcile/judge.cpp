#include "core/reconcile/judge.h"

#include "core/reconcile/run_verdict.h"
#include "core/reconcile/schedule_changes.h"

#include <algorithm>
#include <ranges>

namespace stillgreen {
namespace {

/// How long a lane may go on skipping, unless its `validFor` is longer.
constexpr Duration longestSkipping = std::chrono::days(7);

/// When a run's success expires: the earlier of its own `validUntil` and the lane's `validFor`. The lane's
/// rhythm is used only if neither is set.
Instant validityOf(const Run& run, const LaneSettings& settings, const std::optional<Rhythm>& rhythm) {
    const Instant own = run.validUntil.value_or(never);
    if (settings.validFor)
        return std::min(own, *run.endedAt + *settings.validFor);
    if (!run.validUntil && rhythm)
        return *run.endedAt + rhythm->validity(settings.grace);
    return own;
}

bool owesRunsAt(const Lane& host, const Hosts& hosts, Instant asOf) {
    if (hosts.rule == Hosts::Rule::Listed)
        return std::ranges::find(hosts.names, host.host()) != hosts.names.end();
    return !host.runs().empty() && host.runs().front().anchor() <= asOf && !host.hostIsRetiredAt(asOf);
}

} // namespace

bool LaneVerdict::isInDoubt() const {
    return std::ranges::count(gaps, Hides::OwnFailure, whatItHides) > 0;
}

bool LaneVerdict::barsGreen() const {
    return std::ranges::any_of(gaps, [&](Gap gap) {
        const bool isExcusedByPause = whatItHides(gap) == Hides::OwnFailure && reason == Reason::Paused;
        return whatItHides(gap) != Hides::Nothing && !isExcusedByPause;
    });
}

/// The evidence of a lane, or of one of its hosts, up to one instant, reduced to deadlines. With no more
/// evidence only the clock moves, so the same deadlines give the reason now and tell exactly when it will
/// change.
struct LaneJudge::Deadlines {
    std::optional<std::string_view> host; ///< Empty for the whole lane.
    bool hasVanished = false;
    bool hasLostTrouble = false;
    Instant hungAt = never;
    Instant unobservedAt = never;
    Instant missedAt = never;
    Instant unheardAt = never;       ///< When a run whose end may have been lost would become hung.
    Span notListening{never, never}; ///< The span in which every overdue due time lies in an outage.
    Reason result = Reason::New;     ///< What the deciding run alone would say.
    Instant validUntil = never;
    /// When a success at the very end of a lost span would have expired.
    Instant lostValidUntil = distantPast;
    std::optional<Rhythm> rhythm;
    Instant skippingAt = never;
    /// When a miss under the current schedule replaces one under an earlier schedule.
    Instant missedAnewAt = never;

    Instant pollDueAt = never; ///< From this instant, the reason depends on a poll that has not happened.
    /// When an event of the lane's source could next change these deadlines.
    Instant sourceEventAt = never;

    Owing owing;
    Gaps gaps;
    Instant missedDue = never; ///< The due time behind `missedAt`, if there is one.
    /// The due time that the scheduler announced, if we cannot evaluate its schedule.
    Instant announcedDue = never;

    /// Computes the deadlines under the settings in force at `asOf`, ignoring earlier settings. `part` is
    /// `lane` itself or one of its hosts.
    static Deadlines of(const Lane& lane, const Lane& part, Memory& memory, const Pauses& pauses,
                        Instant asOf) {
        const LaneSettings& settings = part.settingsAt(asOf);
        Deadlines deadlines{.hasVanished = lane.hasVanishedBy(asOf),
                            .hasLostTrouble = part.hasLostTroubleAt(asOf)};
        deadlines.lookAtGaps(lane, pauses, asOf);
        if (const auto dueAt = settings.schedule.timing().dueAt)
            deadlines.lookAtSingleDueTime(part, *dueAt, asOf);
        else
            deadlines.lookAtRecurrence(part, memory.owing.at(asOf, pauses), asOf);
        if (isHeldToRhythm(settings) && deadlines.announcedDue == never)
            deadlines.rhythm = memory.rhythm.of(part.resultEndsBy(asOf));
        deadlines.applyGaps(part, asOf);
        deadlines.lookAtDecidingRun(lane, settings);
        deadlines.lookForLostSuccess(part, asOf);
        return deadlines;
    }

    /// A lane with one due time is met by its newest receipt, if that is no older than the due time. Of
    /// several that are equally new, the worst decides.
    void lookAtSingleDueTime(const Lane& lane, Instant dueAt, Instant asOf) {
        const auto results = lane.resultsBy(asOf);
        if (!results.empty() && results.back()->endedAt >= dueAt) {
            const auto newest = std::ranges::equal_range(results, results.back()->endedAt, {}, &Run::endedAt);
            owing.deciding = std::ranges::min(std::views::reverse(newest), {}, [&](const Run* run) {
                return verdictOn(lane, *run, lane.settingsAt(asOf));
            });
        } else {
            missedAt = missedDue = owing.firstOwed = dueAt;
        }
        if (const auto open = lane.runsDuring(asOf + tick, asOf); !open.empty())
            owing.newestOpen = owing.overdue = open.back();
    }

    void lookAtRecurrence(const Lane& lane, Owing owed, Instant asOf) {
        const LaneSettings& settings = lane.settingsAt(asOf);
        owing = std::move(owed);
        owing.firstOwed = std::min(owing.firstOwed, announcedDue);
        owing.firstHeard = std::min(owing.firstHeard, announcedDue);
        if (owing.overdue != nullptr)
            hungAt = owing.overdue->anchor() + settings.maxRuntime;
        if (owing.unheard != nullptr)
            unheardAt = owing.unheard->anchor() + settings.maxRuntime;

        missedAt = owing.firstOwed + settings.grace;
        notListening = {missedAt, owing.firstHeard + settings.grace};
        missedDue = asOf >= notListening.to ? owing.firstHeard : owing.firstOwed;
        if (const auto seen = lane.lastSeenBy(asOf); seen && *seen < missedAt)
            unobservedAt = missedAt;
        if (settings.schedule.kind() == Schedule::Kind::None && owing.deciding == nullptr &&
            announcedDue == never && !lane.declarations().empty())
            missedAt = std::max(lane.declarations().front().at, lane.revivedBy(asOf)) +
                       settings.validFor.value_or(unscheduledValidity) + tick;
    }

    /// Collects the lane's gaps. An unknown schedule is not a gap while a person's schedule or an announced
    /// due time replaces it.
    void lookAtGaps(const Lane& lane, const Pauses& pauses, Instant asOf) {
        gaps = lane.gapsAt(asOf);
        for (const Doubt* doubt : lane.doubtsAt(asOf))
            include(gaps, doubt->gaps);
        if (!has(gaps, Gap::UnknownSchedule))
            return;
        const bool isScheduledByPerson = lane.overlayAt(asOf).givesSchedule();
        if (!isScheduledByPerson)
            announcedDue = owedByAnnouncement(lane, pauses, asOf);
        if (isScheduledByPerson || announcedDue < never)
            std::erase(gaps, Gap::UnknownSchedule);
    }

    /// If the import could not tell the zone or the outcome, a late job is unobserved and not missed. A job
    /// that the scheduler has disabled is missed at once.
    void applyGaps(const Lane& lane, Instant asOf) {
        if (has(gaps, Gap::UnknownZone) || has(gaps, Gap::NoOutcome))
            unobservedAt = missedAt;
        if (!has(gaps, Gap::SwitchedOff))
            return;
        const Instant seen = lane.lastSeenBy(asOf).value_or(asOf);
        if (const auto results = lane.resultsBy(asOf); results.empty() || *results.back()->endedAt <= seen) {
            missedAt = std::min(missedAt, seen);
            unobservedAt = never;
        }
    }

    /// Only a poll can show that a polled lane is missed or hung. So while the source is healthy, this delays
    /// those deadlines until the first poll after them.
    void awaitPoll(const Lane& lane, Instant asOf) {
        const auto seen = lane.lastSeenBy(asOf);
        if (!seen || lane.sourceIdAt(asOf).empty())
            return;
        const bool mayBeMissed = *seen < missedAt;
        const Instant unconfirmedMiss = mayBeMissed ? missedAt : never;
        const Instant unconfirmedHang = *seen < hungAt ? std::exchange(hungAt, never) : never;
        pollDueAt = std::min(unconfirmedMiss, unconfirmedHang);
        if (pollDueAt == never)
            return;
        Instant until = pollDueAt;
        const Lane* source = lane.sourceAt(asOf);
        if (const Run* poll = source != nullptr ? source->lastSuccessBy(asOf) : nullptr;
            poll != nullptr && poll->anchor() < pollDueAt) {
            const LaneVerdict verdict = judge(*source, asOf);
            const bool isHealthy = verdict.state() == LaneState::Healthy && source->existsAt(asOf);
            const auto later = source->successesBy(never).subspan(source->successesBy(asOf).size());
            if (isHealthy) {
                until = std::max(until, verdict.holdsUntil);
                sourceEventAt = source->eventAfter(asOf);
            } else {
                sourceEventAt = later.empty() ? never : *later.front()->endedAt;
            }
        }
        if (mayBeMissed) {
            unobservedAt = until;
            missedAt = std::max(missedAt, until);
        } else {
            unobservedAt = std::min(unobservedAt, until);
        }
    }

    void lookAtDecidingRun(const Lane& lane, const LaneSettings& settings) {
        // One host's success does not make up for another's failure, so the worst result decides.
        if (!owing.lastByHost.empty())
            owing.deciding = std::ranges::min(owing.lastByHost, {}, [&](const Run* run) {
                const Reason own = verdictOn(lane, *run, settings);
                return std::pair(own, own == Reason::Succeeded ? validityOf(*run, settings, rhythm) : never);
            });
        if (owing.deciding != nullptr) {
            result = verdictOn(lane, *owing.deciding, settings);
            if (result == Reason::Succeeded && mayHideFailureKeyword(*owing.deciding, settings))
                include(gaps, {Gap::UnsearchedOutput});
            validUntil = validityOf(*owing.deciding, settings, rhythm);
        }
        if (owing.oneSkipTooMany < never) {
            const Instant lastWorked = owing.deciding != nullptr ? *owing.deciding->endedAt : owing.origin;
            skippingAt = std::max(
                owing.oneSkipTooMany,
                lastWorked + std::max(longestSkipping, settings.validFor.value_or(longestSkipping)) + tick);
        }
    }

    /// Allows for a success that would have renewed the lane's validity, but may have been lost when the
    /// ledger was restored from an earlier copy.
    void lookForLostSuccess(const Lane& lane, Instant asOf) {
        if (result != Reason::Succeeded || validUntil == never)
            return;
        const Instant ended = *owing.deciding->endedAt;
        if (const Outage* lost = lane.outageDuring({ended, validUntil}, false, asOf))
            lostValidUntil = std::min(lost->until + (validUntil - ended), never - tick);
    }

    Reason reasonAt(Instant instant) const {
        if (hasVanished)
            return Reason::Vanished;
        if (has(gaps, Gap::Unreadable) || hasLostTrouble)
            return Reason::Unobserved;
        if (instant >= hungAt)
            return Reason::Hung;
        if (instant >= unobservedAt || instant >= unheardAt || notListening.contains(instant))
            return Reason::Unobserved;
        if (instant >= missedAt)
            return Reason::Missed;
        if (result == Reason::Succeeded && instant > validUntil)
            return instant > lostValidUntil ? Reason::Expired : Reason::Unobserved;
        if (instant >= skippingAt)
            return std::min(result, Reason::KeepsSkipping);
        return result;
    }

    std::array<Instant, 12> all(Instant asOf) const {
        return {hungAt,
                unobservedAt,
                missedAt,
                validUntil + tick,
                lostValidUntil + tick,
                skippingAt,
                unheardAt,
                notListening.from,
                notListening.to,
                missedAnewAt,
                pollDueAt,
                asOf >= pollDueAt ? sourceEventAt : never};
    }

    Instant dueTimeBehind(Reason reason, const LaneSettings& settings) const {
        if (const auto dueAt = settings.schedule.timing().dueAt)
            return *dueAt;
        if (reason == Reason::Vanished || (reason == Reason::Unobserved && has(gaps, Gap::Unreadable)))
            return never;
        if (reason == Reason::Missed || reason == Reason::Unobserved)
            return hasLostTrouble ? never : missedDue;
        if (stateOf(reason) == LaneState::NotDue || reason == Reason::KeepsSkipping)
            return owing.firstOwed;
        if (settings.schedule.kind() == Schedule::Kind::None)
            return never;
        const Instant slot = slotOf(reason == Reason::Hung ? *owing.overdue : *owing.deciding, settings);
        return slot > distantPast ? slot : never;
    }

    UnobservedCause whyUnobserved(const Lane& lane, Instant asOf) const {
        const auto isLostDuring = [&](Span span) { return lane.outageDuring(span, false, asOf) != nullptr; };
        if (has(gaps, Gap::Unreadable))
            return UnobservedCause::Unreadable;
        if (hasLostTrouble)
            return UnobservedCause::LostTrouble;
        if (asOf >= unheardAt)
            return isLostDuring({owing.unheard->anchor(), unheardAt}) ? UnobservedCause::LostSpan
                                                                      : UnobservedCause::OutageWhileRunning;
        if (asOf >= pollDueAt)
            return UnobservedCause::NoPoll;
        if (asOf >= unobservedAt)
            return UnobservedCause::NoImport;
        if (!notListening.contains(asOf) || isLostDuring(windowOf(owing.firstOwed, lane.settingsAt(asOf))))
            return UnobservedCause::LostSpan;
        return UnobservedCause::OutageWhenDue;
    }
};

/// Predicts a lane's reason at instants from `asOf` on, assuming that no more evidence arrives.
class LaneJudge::Outlook {
public:
    Outlook(std::span<const Deadlines> parts, const Pauses& pauses, Instant asOf)
        : parts_(parts), pauses_(pauses), asOf_(asOf) {
        const auto add = [&](Instant instant) {
            if (instant > asOf && instant < never)
                turns_.push_back(instant);
        };
        for (const Deadlines& part : parts)
            std::ranges::for_each(part.all(asOf), add);
        if (!pauses.isEmpty()) {
            add(pauses.nextStart(asOf));
            for (const Instant turn : std::vector(turns_))
                add(pauses.endOf(turn));
            add(pauses.endOf(asOf));
            add(pauses.covering(asOf).value_or(Pauses::Cover{never}).until);
        }
        std::ranges::sort(turns_);
    }

    /// The part with the worst reason at `instant`. A tie goes to the host whose run is the oldest.
    const Deadlines& worstAt(Instant instant) const {
        return *std::ranges::min_element(parts_, {}, [&](const Deadlines& part) {
            return std::pair(part.reasonAt(instant), part.owing.origin);
        });
    }

    Reason reasonAt(Instant instant) const {
        return pauses_.covering(instant) ? Reason::Paused : worstAt(instant).reasonAt(instant);
    }

    Instant firstTurn() const { return turns_.empty() ? never : turns_.front(); }

    /// The first instant at which the lane's state differs from the present one.
    Instant firstChangeOfState() const {
        const LaneState present = stateOf(reasonAt(asOf_));
        const auto found =
            std::ranges::find_if(turns_, [&](Instant turn) { return stateOf(reasonAt(turn)) != present; });
        return found != turns_.end() ? *found : never;
    }

private:
    std::span<const Deadlines> parts_;
    const Pauses& pauses_;
    Instant asOf_;
    std::vector<Instant> turns_; ///< Every later instant at which the reason could first differ, in order.
};

/// Finds a due time that was missed under an earlier schedule. Editing the schedule does not erase a miss,
/// which lasts until a run finishes.
void LaneJudge::rememberEarlierMiss(const Lane& part, Memory& memory, Instant asOf) const {
    const auto results = part.resultsBy(asOf);
    const Instant mendedAt =
        std::max(results.empty() ? distantPast : *results.back()->endedAt, part.revivedBy(asOf));
    const std::span<const Instant> changes = unmendedChanges(part.scheduleChanges(), mendedAt, asOf);
    if (changes.empty() || part.settingsAt(asOf).schedule.kind() == Schedule::Kind::Once) {
        memory.scheduleChangedAt = never;
        memory.earlierMiss.reset();
        return;
    }
    if (std::exchange(memory.scheduleChangedAt, changes.back()) == changes.back())
        return;

    memory.earlierMiss.reset();
    for (const Instant change : std::views::reverse(changes)) {
        const Instant before = change - tick;
        Memory fresh{OwingTracker(part)};
        Deadlines earlier = Deadlines::of(lane_, part, fresh, Pauses(part, before), before);
        // A job that could not be read, or whose records were lost, has not missed a run for that reason
        // alone.
        std::erase(earlier.gaps, Gap::Unreadable);
        earlier.hasLostTrouble = false;
        earlier.lostValidUntil = distantPast;
        const Reason reason = earlier.reasonAt(before);
        // If the zone was guessed wrongly, its due times were never real, so none was missed.
        if ((reason == Reason::Missed || reason == Reason::Unobserved) &&
            !has(earlier.gaps, Gap::UnknownZone)) {
            // A run whose end went unheard leaves a lane unobserved before any due time has passed.
            const bool hasPassed = earlier.missedAt <= before;
            memory.earlierMiss = {hasPassed ? earlier.missedDue : never,
                                  hasPassed ? earlier.missedAt : before};
        }
        if (memory.earlierMiss || reason == Reason::Hung ||
            part.settingsAt(before).schedule.kind() == Schedule::Kind::Once)
            return;
    }
}

LaneJudge::Deadlines LaneJudge::deadlinesOf(const Lane& part, Memory& memory, Instant asOf,
                                            const Pauses& pauses) const {
    Deadlines deadlines = Deadlines::of(lane_, part, memory, pauses, asOf);
    deadlines.awaitPoll(lane_, asOf);
    rememberEarlierMiss(part, memory, asOf);
    if (memory.earlierMiss && asOf < deadlines.missedAt) {
        deadlines.missedAnewAt = deadlines.missedAt;
        std::tie(deadlines.missedDue, deadlines.missedAt) = *memory.earlierMiss;
    }
    return deadlines;
}

std::vector<LaneJudge::Deadlines> LaneJudge::partsAt(Instant asOf, const Pauses& pauses) {
    const LaneSettings& settings = lane_.settingsAt(asOf);
    std::vector<Deadlines> parts;
    std::set<std::string_view> accountedFor;
    const bool judgesHostsApart =
        settings.hosts.areJudgedApart() && settings.schedule.kind() != Schedule::Kind::Once;
    if (judgesHostsApart) {
        for (const Lane& host : lane_.byHost()) {
            const bool owes = owesRunsAt(host, settings.hosts, asOf);
            if (owes || host.hostIsRetiredAt(asOf))
                accountedFor.insert(host.host());
            if (!owes)
                continue;
            Memory& memory = hosts_.try_emplace(&host, Memory{OwingTracker(host)}).first->second;
            parts.push_back(deadlinesOf(host, memory, asOf, pauses));
            parts.back().host = host.host();
        }
    }
    if (parts.empty())
        parts.push_back(deadlinesOf(lane_, whole_, asOf, pauses));
    if (!judgesHostsApart)
        return parts;

    // A host that is not expected to run can still fail. That counts until a run of a later slot has
    // finished.
    for (const Run* run : lastResultsOfSlot(lane_, asOf))
        if (const Reason result = verdictOn(lane_, *run, settings);
            isBadRun(result) && !accountedFor.contains(run->host) && run != parts.front().owing.deciding)
            parts.push_back({.host = run->host,
                             .result = result,
                             .owing = {.deciding = run},
                             .gaps = parts.front().gaps});
    return parts;
}

LaneVerdict LaneJudge::at(Instant asOf) {
    const LaneSettings& settings = lane_.settingsAt(asOf);
    const Pauses pauses(lane_, asOf);
    const std::vector<Deadlines> parts = partsAt(asOf, pauses);
    const Outlook outlook(parts, pauses, asOf);
    const Deadlines& worst = outlook.worstAt(asOf);
    const Owing& owing = worst.owing;
    const std::optional<Pauses::Cover> cover = pauses.covering(asOf);

    LaneVerdict verdict{.lane = &lane_,
                        .reason = outlook.reasonAt(asOf),
                        .butForPause = worst.reasonAt(asOf),
                        .deciding = owing.deciding,
                        .open = owing.newestOpen,
                        .gaps = worst.gaps};
    if (verdict.reason == Reason::Unobserved)
        verdict.unobservedCause = worst.whyUnobserved(lane_, asOf);
    if (verdict.reason == Reason::Hung)
        verdict.open = owing.overdue;
    else if (verdict.unobservedCause == UnobservedCause::OutageWhileRunning)
        verdict.open = owing.unheard;

    for (const Run* run : owing.lastByHost)
        verdict.hosts.push_back({run->host, verdictOn(lane_, *run, settings)});
    for (const Deadlines& part : parts) {
        if (part.host)
            verdict.hosts.push_back({*part.host, cover ? Reason::Paused : part.reasonAt(asOf)});
        include(verdict.gaps, part.gaps);
        if (verdict.open == nullptr)
            verdict.open = part.owing.newestOpen;
    }
    std::ranges::sort(verdict.hosts, {}, &HostVerdict::host);

    const Instant resumesAt = pauses.endOf(asOf);
    const Instant origin = owing.origin < never ? owing.origin : parts.front().owing.origin;
    Instant nextDueAt = settings.schedule.after(
        std::max({asOf, origin < never ? origin : distantPast, resumesAt - tick}), origin);
    if (worst.announcedDue > asOf)
        nextDueAt = std::min(nextDueAt, worst.announcedDue);
    verdict.dueAt = unlessNever(worst.dueTimeBehind(verdict.reason, settings));
    verdict.nextDueAt = unlessNever(nextDueAt);
    verdict.validUntil = worst.validUntil;
    if (owing.deciding != nullptr && !owing.deciding->validUntil)
        verdict.rhythm = worst.rhythm;
    verdict.pausedUntil = cover ? resumesAt : never;
    verdict.inMaintenance = cover && cover->isMaintenance;
    verdict.skippedInARow = owing.skippedInARow;
    verdict.holdsUntil = outlook.firstChangeOfState();
    verdict.nextDeadline = outlook.firstTurn();
    verdict.unchangedUntil = std::min({verdict.nextDeadline, nextDueAt, lane_.eventAfter(asOf)});
    for (const Deadlines& part : parts)
        verdict.unchangedUntil = std::min(verdict.unchangedUntil, part.sourceEventAt);
    verdict.next = outlook.reasonAt(verdict.holdsUntil);
    return verdict;
}

LaneVerdict judge(const Lane& lane, Instant asOf) {
    return LaneJudge(lane).at(asOf);
}

} // namespace stillgreen
