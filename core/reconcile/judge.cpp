#include "core/reconcile/judge.h"

#include "core/reconcile/owing.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// How long a lane may go on skipping, unless its `validFor` is longer.
constexpr Duration longestSkipping = std::chrono::days(7);

/// The evidence up to one instant, reduced to deadlines. With no more evidence only the clock
/// moves, so the same deadlines give the reason now and tell exactly when it will change.
struct Deadlines {
    Instant pausedUntil = distantPast;
    Instant hungAt = never;
    Instant unobservedAt = never;
    Instant missedAt = never;
    Instant unheardAt = never;       ///< When a run whose end may have been lost would be hung.
    Span notListening{never, never}; ///< While every overdue due time lies in an outage.
    Reason result = Reason::New;     ///< What the deciding run alone would say.
    Instant validUntil = never;
    Instant skippingAt = never;
    Owing owing;
    Gaps gaps;
    Instant missedDue = never; ///< The due time behind `missedAt`, if there is one.

    Reason reasonAt(Instant instant) const {
        return instant < pausedUntil ? Reason::Paused : reasonButForPause(instant);
    }

    Reason reasonButForPause(Instant instant) const {
        if (instant >= hungAt)
            return Reason::Hung;
        if (instant >= unobservedAt || instant >= unheardAt || notListening.contains(instant))
            return Reason::Unobserved;
        if (instant >= missedAt)
            return Reason::Missed;
        if (result == Reason::Succeeded && instant > validUntil)
            return Reason::Expired;
        return (result == Reason::Succeeded || result == Reason::New) && instant >= skippingAt
                   ? Reason::KeepsSkipping
                   : result;
    }

    std::array<Instant, 9> all() const {
        return {pausedUntil, hungAt,    unobservedAt,      missedAt,       validUntil + tick,
                skippingAt,  unheardAt, notListening.from, notListening.to};
    }

    Instant firstAfter(Instant asOf) const {
        Instant first = never;
        for (const Instant deadline : all())
            if (deadline > asOf)
                first = std::min(first, deadline);
        return first;
    }

    /// The first instant after `asOf` at which `aspect` of the reason differs.
    template <class Aspect>
    Instant firstChangeAfter(Instant asOf, Aspect aspect) const {
        Instant first = never;
        for (const Instant deadline : all())
            if (deadline > asOf && deadline < first && aspect(reasonAt(deadline)) != aspect(reasonAt(asOf)))
                first = deadline;
        return first;
    }
};

Reason resultOf(const Run& run, const LaneSettings& settings) {
    if (run.outcome != Outcome::Success)
        return run.outcome == Outcome::Failed ? Reason::Failed : Reason::PreservedLocal;
    if (settings.schedule.kind() != Schedule::Kind::Once && settings.minRuntime && run.startedAt &&
        run.length() < *settings.minRuntime)
        return Reason::TooShort;
    return run.recordHasErrors ? Reason::InvalidEvidence : Reason::Succeeded;
}

/// The earlier of what the run and its lane say.
Instant validityOf(const Run& run, const LaneSettings& settings) {
    const Instant own = run.validUntil.value_or(never);
    if (settings.validFor)
        return std::min(own, *run.endedAt + *settings.validFor);
    if (!run.validUntil && settings.schedule.kind() == Schedule::Kind::None)
        return *run.endedAt + unscheduledValidity;
    return own;
}

/// A lane with one due time is met by its newest receipt, if that is no older than the due time.
void lookAtSingleDueTime(const Lane& lane, Instant dueAt, Instant asOf, Deadlines& deadlines) {
    const auto results = lane.resultsBy(asOf);
    if (!results.empty() && results.back()->endedAt >= dueAt)
        deadlines.owing.deciding = results.back();
    else
        deadlines.missedAt = deadlines.missedDue = deadlines.owing.firstOwed = dueAt;
    if (const auto open = lane.runsDuring(asOf + tick, asOf); !open.empty())
        deadlines.owing.newestOpen = deadlines.owing.overdue = open.back();
}

void lookAtRecurrence(const Lane& lane, std::span<const Span> pauses, Instant asOf, Deadlines& deadlines) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    const Owing& owing = deadlines.owing = owingAt(lane, pauses, asOf);
    if (owing.overdue != nullptr)
        deadlines.hungAt = owing.overdue->anchor() + settings.maxRuntime;

    if (owing.unheard != nullptr)
        deadlines.unheardAt = owing.unheard->anchor() + settings.maxRuntime;
    deadlines.missedAt = owing.firstOwed + settings.grace;
    deadlines.notListening = {deadlines.missedAt, owing.firstHeard + settings.grace};
    deadlines.missedDue = asOf >= deadlines.notListening.to ? owing.firstHeard : owing.firstOwed;
    if (const auto seen = lane.lastSeenBy(asOf); seen && *seen < deadlines.missedAt)
        deadlines.unobservedAt = deadlines.missedAt;
    if (settings.schedule.kind() == Schedule::Kind::None && owing.deciding == nullptr &&
        !lane.declarations().empty())
        deadlines.missedAt = std::max(lane.declarations().front().at, lane.revivedBy(asOf)) +
                             settings.validFor.value_or(unscheduledValidity) + tick;
}

/// A job is not blamed where the import could not tell, and is not waited for once it is switched off.
void lookAtGaps(const Lane& lane, Instant asOf, Deadlines& deadlines) {
    const Gaps& gaps = deadlines.gaps = lane.gapsAt(asOf);
    if (has(gaps, Gap::UnknownZone) || has(gaps, Gap::NoOutcome))
        deadlines.unobservedAt = deadlines.missedAt;
    if (!has(gaps, Gap::SwitchedOff))
        return;
    const Instant seen = lane.lastSeenBy(asOf).value_or(asOf);
    if (const auto results = lane.resultsBy(asOf); results.empty() || *results.back()->endedAt <= seen) {
        deadlines.missedAt = std::min(deadlines.missedAt, seen);
        deadlines.unobservedAt = never;
    }
}

/// The deadlines under the settings in force at `asOf`, with no regard to earlier ones.
Deadlines deadlinesUnderOneSchedule(const Lane& lane, Instant asOf) {
    Deadlines deadlines;
    const std::vector<Span> pauses = lane.pausesKnownAt(asOf);
    if (!pauses.empty())
        deadlines.pausedUntil = pauses.back().to;

    const LaneSettings& settings = lane.settingsAt(asOf);
    if (const auto dueAt = settings.schedule.timing().dueAt)
        lookAtSingleDueTime(lane, *dueAt, asOf, deadlines);
    else
        lookAtRecurrence(lane, pauses, asOf, deadlines);
    lookAtGaps(lane, asOf, deadlines);

    // One host's success does not mend another's failure, so the worst of them decides.
    if (Owing& owing = deadlines.owing; !owing.lastByHost.empty())
        owing.deciding = std::ranges::min(owing.lastByHost, {}, [&](const Run* run) {
            const Reason result = resultOf(*run, settings);
            return std::pair(result, result == Reason::Succeeded ? validityOf(*run, settings) : never);
        });
    if (const Run* deciding = deadlines.owing.deciding) {
        deadlines.result = resultOf(*deciding, settings);
        deadlines.validUntil = validityOf(*deciding, settings);
    }
    if (const Owing& owing = deadlines.owing; owing.oneSkipTooMany < never) {
        const Instant lastWorked = owing.deciding != nullptr ? *owing.deciding->endedAt : owing.origin;
        deadlines.skippingAt = std::max(
            owing.oneSkipTooMany,
            lastWorked + std::max(longestSkipping, settings.validFor.value_or(longestSkipping)) + tick);
    }
    return deadlines;
}

/// Editing the schedule does not erase a miss: it stands until a run finishes. Returns the deadlines
/// under the earlier schedule that was missed, if there is one.
std::optional<Deadlines> missBeforeScheduleChange(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    const Instant lastResult = results.empty() ? distantPast : *results.back()->endedAt;
    for (Instant before = asOf; lane.settingsAt(before).schedule.kind() != Schedule::Kind::Once;) {
        before = lane.scheduleChangedBy(before) - tick;
        if (before < std::max(lastResult, lane.revivedBy(asOf)))
            break;
        const Deadlines earlier = deadlinesUnderOneSchedule(lane, before);
        const Reason reason = earlier.reasonButForPause(before);
        if (reason == Reason::Missed || reason == Reason::Unobserved)
            return earlier;
        if (reason == Reason::Hung)
            break;
    }
    return std::nullopt;
}

Instant dueTimeBehind(Reason reason, const Deadlines& deadlines, const LaneSettings& settings) {
    if (const auto dueAt = settings.schedule.timing().dueAt)
        return *dueAt;
    if (reason == Reason::Missed || reason == Reason::Unobserved)
        return deadlines.missedDue;
    if (stateOf(reason) == LaneState::NotDue || reason == Reason::KeepsSkipping ||
        settings.schedule.kind() == Schedule::Kind::None)
        return deadlines.owing.firstOwed;
    const Instant slot =
        slotOf(reason == Reason::Hung ? *deadlines.owing.overdue : *deadlines.owing.deciding, settings);
    return slot > distantPast ? slot : never;
}

} // namespace

LaneState stateOf(Reason reason) {
    switch (reason) {
    case Reason::Paused:
    case Reason::New: return LaneState::NotDue;
    case Reason::Hung:
    case Reason::Unobserved:
    case Reason::Missed: return LaneState::Missing;
    case Reason::Failed:
    case Reason::PreservedLocal:
    case Reason::TooShort:
    case Reason::InvalidEvidence:
    case Reason::Expired:
    case Reason::KeepsSkipping: return LaneState::Attention;
    case Reason::Succeeded: return LaneState::Healthy;
    }
    return LaneState::Missing;
}

LaneVerdict judge(const Lane& lane, Instant asOf) {
    Deadlines deadlines = deadlinesUnderOneSchedule(lane, asOf);
    const Instant nextDeadline = deadlines.firstAfter(asOf);
    if (const auto earlier = missBeforeScheduleChange(lane, asOf); earlier && asOf < deadlines.missedAt) {
        deadlines.missedAt = earlier->missedAt;
        deadlines.missedDue = earlier->missedDue;
    }

    const LaneSettings& settings = lane.settingsAt(asOf);
    const Owing& owing = deadlines.owing;
    const Reason reason = deadlines.reasonAt(asOf);
    const bool isUnheard = reason == Reason::Unobserved && asOf >= deadlines.unheardAt;
    std::vector<const Run*> hostsAlike;
    std::ranges::copy_if(owing.lastByHost, std::back_inserter(hostsAlike),
                         [&](const Run* run) { return resultOf(*run, settings) == reason; });
    const Instant owedNext =
        std::max({asOf, owing.origin < never ? owing.origin : distantPast, deadlines.pausedUntil - tick});
    const Instant nextDueAt = settings.schedule.after(owedNext, owing.origin);
    const Instant holdsUntil = deadlines.firstChangeAfter(asOf, stateOf);
    return {.lane = &lane,
            .reason = reason,
            .deciding = owing.deciding,
            .open = reason == Reason::Hung ? owing.overdue
                    : isUnheard            ? owing.unheard
                                           : owing.newestOpen,
            .unobservedCause = reason != Reason::Unobserved     ? UnobservedCause::None
                               : isUnheard                      ? UnobservedCause::OutageWhileRunning
                               : asOf >= deadlines.unobservedAt ? UnobservedCause::NoImport
                                                                : UnobservedCause::OutageWhenDue,
            .gaps = deadlines.gaps,
            .hosts = owing.lastByHost.size(),
            .hostsAlike = std::move(hostsAlike),
            .dueAt = unlessNever(dueTimeBehind(reason, deadlines, settings)),
            .nextDueAt = unlessNever(nextDueAt),
            .validUntil = deadlines.validUntil,
            .pausedUntil = reason == Reason::Paused ? deadlines.pausedUntil : never,
            .skippedInARow = owing.skippedInARow,
            .holdsUntil = holdsUntil,
            .reasonHoldsUntil = deadlines.firstChangeAfter(asOf, std::identity{}),
            .unchangedUntil = std::min({nextDeadline, nextDueAt, lane.eventAfter(asOf)}),
            .next = deadlines.reasonAt(holdsUntil)};
}

} // namespace stillgreen
