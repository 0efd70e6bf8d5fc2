#include "core/reconcile/owing.h"
#include "tests/support/fleets.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

namespace stillgreen {
namespace {

std::shared_ptr<const Fleet> fleetOf(const std::vector<Event>& events) {
    return std::make_shared<const Fleet>(orRefuse(fleetFrom(events)));
}

/// The rule of docs/verdicts.md for a lane with one declaration, over all of its runs, with no
/// index, window or deadline.
class PlainRule {
public:
    PlainRule(const Lane& lane, Instant asOf) : lane_(lane), settings_(lane.settingsAt(asOf)), asOf_(asOf) {
        const auto rank = [&](const Run& run) {
            return std::tuple(slotOf(run, settings_), run.anchor(), run.endedAt,
                              -static_cast<int>(run.outcome));
        };
        for (const Run& run : lane.runs())
            if (run.isResultAt(asOf) && (deciding_ == nullptr || rank(run) > rank(*deciding_)))
                deciding_ = &run;
    }

    Reason reason() const {
        if (isPaused(asOf_))
            return Reason::Paused;
        if (anyRun([&](const Run& run) { return isHung(run); }))
            return Reason::Hung;
        const Instant origin =
            deciding_ != nullptr ? slotOf(*deciding_, settings_) : lane_.declarations().front().at;
        const Schedule& schedule = settings_.schedule;
        for (Instant due = schedule.after(origin, origin); due + settings_.grace <= asOf_;
             due = schedule.after(due, origin))
            if (!isExcused(due))
                return lane_.lastSeenBy(asOf_).value_or(never) < due + settings_.grace ? Reason::Unobserved
                                                                                       : Reason::Missed;
        if (deciding_ == nullptr)
            return Reason::New;
        if (deciding_->outcome != Outcome::Success)
            return deciding_->outcome == Outcome::Failed ? Reason::Failed : Reason::PreservedLocal;
        if (deciding_->startedAt && deciding_->length() < settings_.minRuntime.value_or(0ms))
            return Reason::TooShort;
        return settings_.validFor && *deciding_->endedAt + *settings_.validFor < asOf_ ? Reason::Expired
                                                                                       : Reason::Succeeded;
    }

private:
    bool anyRun(const std::function<bool(const Run&)>& test) const {
        return std::ranges::any_of(lane_.runs(),
                                   [&](const Run& run) { return run.anchor() <= asOf_ && test(run); });
    }

    bool isPaused(Instant instant) const {
        return std::ranges::any_of(lane_.pausesKnownAt(asOf_),
                                   [&](const Span& pause) { return pause.contains(instant); });
    }

    bool isHung(const Run& run) const {
        const Instant deadline = run.anchor() + settings_.maxRuntime;
        return run.isOpenAt(asOf_) && deadline <= asOf_ && !anyRun([&](const Run& other) {
                   return other.isResultAt(asOf_) && other.anchor() >= deadline &&
                          slotOf(other, settings_) >= slotOf(run, settings_);
               });
    }

    bool isExcused(Instant due) const {
        const Schedule& schedule = settings_.schedule;
        const Duration gap = schedule.timing().every.value_or(due - schedule.before(due));
        const Span window{due - std::min(settings_.early, gap / 4), due + settings_.grace};
        return isPaused(due) || anyRun([&](const Run& run) {
                   const bool skipped = run.isSkipped() && *run.endedAt <= asOf_;
                   const bool going = run.anchor() < due && due - run.anchor() < settings_.maxRuntime &&
                                      run.endOrNever() > due;
                   return (window.contains(run.anchor()) &&
                           (run.isOpenAt(asOf_) || (settings_.maySkip && skipped))) ||
                          (settings_.maySkip && going);
               });
    }

    const Lane& lane_;
    const LaneSettings& settings_;
    Instant asOf_;
    const Run* deciding_ = nullptr;
};

TEST(LaneProperty, TheJudgeAgreesWithThePlainRule) {
    checkProperty(300, [] {
        const std::vector<Event> events = anyEvents();
        const auto fleet = fleetOf(events);
        for (const LanePointer& shared : fleet->lanes) {
            const Lane& lane = *shared;
            const auto kind = lane.settingsAt(distantPast).schedule.kind();
            if (lane.declarations().size() != 1 ||
                (kind != Schedule::Kind::Clock && kind != Schedule::Kind::Interval))
                continue;
            for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 5min)
                require(judge(lane, asOf).reason == PlainRule(lane, asOf).reason(),
                        lane.id() + " at " + formatInstant(asOf) + "\n" + linesOf(events));
        }
    });
}

TEST(LaneProperty, OrderAndDuplicatesChangeNothing) {
    checkProperty(150, [] {
        std::vector<Event> events = anyEvents();
        const Instant asOf = anyMoment();
        const std::string expected = statusText(opened(linesOf(events)), asOf);
        const std::vector<Event> repeated(events.begin(),
                                          events.begin() + anyInt(0, static_cast<int>(events.size())));
        events.insert(events.end(), repeated.begin(), repeated.end());
        shuffle(events);
        require(statusText(opened(linesOf(events)), asOf) == expected, linesOf(events));
    });
}

TEST(LaneProperty, WithNoMoreEventsStatesHoldUntilExactlyHoldsUntil) {
    checkProperty(300, [] {
        const Instant asOf = anyMoment();
        std::vector<Event> events = anyEvents();
        std::erase_if(events, [&](const Event& event) { return instantOf(event) > asOf; });
        for (const LaneVerdict& verdict : assess(fleetOf(events), asOf).lanes) {
            const Instant until = verdict.holdsUntil;
            for (Instant later = asOf; later < std::min(until, asOf + 6h); later += 5min)
                require(judge(*verdict.lane, later).state() == verdict.state(),
                        "the same before\n" + linesOf(events));
            require(until == never || (judge(*verdict.lane, until - tick).state() == verdict.state() &&
                                       judge(*verdict.lane, until).state() != verdict.state()),
                    "different at it\n" + linesOf(events));
        }
    });
}

TEST(LaneProperty, TheExportAgreesWithStatusAndTurnsWhenItWould) {
    checkProperty(300, [] {
        const std::vector<Event> events = anyEvents();
        const Instant asOf = anyMoment();
        const Assessment live = assess(fleetOf(events), asOf);
        const Workspace exported = opened(orRefuse(exportSnapshot(opened(linesOf(events)), asOf)));
        const Assessment reopened = assess(exported.snapshot()->fleet(), asOf);
        require(reopened.naive == live.naive && reopened.standing == live.standing, "the same verdicts");
        require(std::ranges::equal(live.lanes, reopened.lanes, {}, &LaneVerdict::state, &LaneVerdict::state),
                linesOf(events));
        for (std::size_t index = 0; index < live.lanes.size(); ++index)
            require(live.lanes[index].state() != LaneState::Healthy ||
                        reopened.lanes[index].holdsUntil == live.lanes[index].holdsUntil,
                    "green for no longer\n" + linesOf(events));
    });
}

} // namespace
} // namespace stillgreen
