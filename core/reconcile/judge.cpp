#include "core/reconcile/judge.h"

#include "core/reconcile/owing.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// The evidence up to one instant, reduced to deadlines. With no more evidence only the clock
/// moves, so the same deadlines give the reason now and tell exactly when it will change.
struct Outlook {
    Instant pausedUntil = distantPast;
    Instant hungAt = never;
    Instant unobservedAt = never;
    Instant missedAt = never;
    Reason result = Reason::New; ///< What the deciding run alone would say.
    Instant validUntil = never;

    Owing owing;
    Instant missedDue = never; ///< The due time behind `missedAt`, if there is one.

    Reason reasonAt(Instant instant) const {
        return instant < pausedUntil ? Reason::Paused : reasonButForPause(instant);
    }

    Reason reasonButForPause(Instant instant) const {
        if (instant >= hungAt)
            return Reason::Hung;
        if (instant >= unobservedAt)
            return Reason::Unobserved;
        if (instant >= missedAt)
            return Reason::Missed;
        return result == Reason::Succeeded && instant > validUntil ? Reason::Expired : result;
    }

    /// The first instant after `asOf` at which `aspect` of the reason differs.
    template <class Aspect>
    Instant firstChangeAfter(Instant asOf, Aspect aspect) const {
        Instant first = never;
        for (const Instant deadline : {pausedUntil, hungAt, unobservedAt, missedAt, validUntil + tick})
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
void lookAtSingleDueTime(const Lane& lane, Instant dueAt, Instant asOf, Outlook& outlook) {
    const auto results = lane.resultsBy(asOf);
    if (!results.empty() && results.back()->endedAt >= dueAt)
        outlook.owing.deciding = results.back();
    else
        outlook.missedAt = outlook.missedDue = outlook.owing.firstOwed = dueAt;
    if (const auto open = lane.runsDuring(asOf + tick, asOf); !open.empty())
        outlook.owing.newestOpen = outlook.owing.overdue = open.back();
}

void lookAtRecurrence(const Lane& lane, std::span<const Span> pauses, Instant asOf, Outlook& outlook) {
    const LaneSettings& settings = lane.settingsAt(asOf);
    const Owing& owing = outlook.owing = owingAt(lane, pauses, asOf);
    if (owing.overdue != nullptr)
        outlook.hungAt = owing.overdue->anchor() + settings.maxRuntime;

    outlook.missedDue = owing.firstOwed;
    outlook.missedAt = owing.firstOwed + settings.grace;
    if (const auto seen = lane.lastSeenBy(asOf); seen && *seen < outlook.missedAt)
        outlook.unobservedAt = outlook.missedAt;
    if (settings.schedule.kind() == Schedule::Kind::None && owing.deciding == nullptr &&
        !lane.declarations().empty())
        outlook.missedAt =
            lane.declarations().front().at + settings.validFor.value_or(unscheduledValidity) + tick;
}

/// The outlook under the settings in force at `asOf`, with no regard to earlier ones.
Outlook outlookUnderOneSchedule(const Lane& lane, Instant asOf) {
    Outlook outlook;
    const std::vector<Span> pauses = lane.pausesKnownAt(asOf);
    if (!pauses.empty())
        outlook.pausedUntil = pauses.back().to;

    const LaneSettings& settings = lane.settingsAt(asOf);
    if (const auto dueAt = settings.schedule.timing().dueAt)
        lookAtSingleDueTime(lane, *dueAt, asOf, outlook);
    else
        lookAtRecurrence(lane, pauses, asOf, outlook);

    if (const Run* deciding = outlook.owing.deciding) {
        outlook.result = resultOf(*deciding, settings);
        outlook.validUntil = validityOf(*deciding, settings);
    }
    return outlook;
}

/// Editing the schedule does not erase a miss: it stands until a run finishes. Returns the outlook
/// under the earlier schedule that was missed, if there is one.
std::optional<Outlook> missBeforeScheduleChange(const Lane& lane, Instant asOf) {
    const auto results = lane.resultsBy(asOf);
    const Instant lastResult = results.empty() ? distantPast : *results.back()->endedAt;
    for (Instant before = asOf; lane.settingsAt(before).schedule.kind() != Schedule::Kind::Once;) {
        before = lane.scheduleChangedBy(before) - tick;
        if (before < lastResult)
            break;
        const Outlook earlier = outlookUnderOneSchedule(lane, before);
        const Reason reason = earlier.reasonButForPause(before);
        if (reason == Reason::Missed || reason == Reason::Unobserved)
            return earlier;
        if (reason == Reason::Hung)
            break;
    }
    return std::nullopt;
}

Instant dueTimeBehind(Reason reason, const Outlook& outlook, const LaneSettings& settings) {
    if (const auto dueAt = settings.schedule.timing().dueAt)
        return *dueAt;
    if (reason == Reason::Missed || reason == Reason::Unobserved)
        return outlook.missedDue;
    if (stateOf(reason) == LaneState::NotDue || settings.schedule.kind() == Schedule::Kind::None)
        return outlook.owing.firstOwed;
    const Instant slot =
        slotOf(reason == Reason::Hung ? *outlook.owing.overdue : *outlook.owing.deciding, settings);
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
    case Reason::Expired: return LaneState::Attention;
    case Reason::Succeeded: return LaneState::Healthy;
    }
    return LaneState::Missing;
}

LaneVerdict judge(const Lane& lane, Instant asOf) {
    Outlook outlook = outlookUnderOneSchedule(lane, asOf);
    if (const auto earlier = missBeforeScheduleChange(lane, asOf); earlier && asOf < outlook.missedAt) {
        outlook.missedAt = earlier->missedAt;
        outlook.missedDue = earlier->missedDue;
    }

    const LaneSettings& settings = lane.settingsAt(asOf);
    const Owing& owing = outlook.owing;
    const Reason reason = outlook.reasonAt(asOf);
    const Instant owedNext =
        std::max({asOf, owing.origin < never ? owing.origin : distantPast, outlook.pausedUntil - tick});
    const Instant holdsUntil = outlook.firstChangeAfter(asOf, stateOf);
    return {.lane = &lane,
            .reason = reason,
            .deciding = owing.deciding,
            .open = reason == Reason::Hung ? owing.overdue : owing.newestOpen,
            .openIsWrittenOff = owing.newestOpen != nullptr && owing.overdue == nullptr,
            .dueAt = unlessNever(dueTimeBehind(reason, outlook, settings)),
            .nextDueAt = unlessNever(settings.schedule.after(owedNext, owing.origin)),
            .validUntil = outlook.validUntil,
            .pausedUntil = reason == Reason::Paused ? outlook.pausedUntil : never,
            .skippedInARow = owing.skippedInARow,
            .holdsUntil = holdsUntil,
            .reasonHoldsUntil = outlook.firstChangeAfter(asOf, std::identity{}),
            .next = outlook.reasonAt(holdsUntil)};
}

} // namespace stillgreen
