#include "tests/support/fleets.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

namespace stillgreen {
namespace {

std::shared_ptr<const Fleet> fleetOf(const std::vector<Event>& events) {
    return std::make_shared<const Fleet>(orRefuse(fleetFrom(events)));
}

TEST(LaneProperty, OrderAndDuplicatesChangeNothing) {
    checkProperty(150, [] {
        std::vector<Event> events = withAnyCalendars(anyEvents());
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
        std::vector<Event> events = withAnyCalendars(anyEvents());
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
        const std::vector<Event> events = withAnyCalendars(anyEvents());
        const Instant asOf = anyMoment();
        const Assessment live = assess(fleetOf(events), asOf);
        const Workspace exported = opened(orRefuse(exportSnapshot(opened(linesOf(events)), {asOf})));
        const Assessment reopened = assess(exported.snapshot()->scenarioFleet(), asOf);
        require(reopened.naive == live.naive && reopened.standing == live.standing, "the same verdicts");
        require(std::ranges::equal(live.lanes, reopened.lanes, {}, &LaneVerdict::state, &LaneVerdict::state),
                linesOf(events));
        for (std::size_t index = 0; index < live.lanes.size(); ++index)
            require(live.lanes[index].state() != LaneState::Healthy ||
                        reopened.lanes[index].holdsUntil == live.lanes[index].holdsUntil,
                    "green for no longer\n" + linesOf(events));
    });
}

TEST(LaneProperty, AJudgeThatRemembersSaysWhatAFreshOneDoes) {
    checkProperty(200, [] {
        const std::vector<Event> events = withAnyCalendars(anyEvents());
        for (const auto fleet = fleetOf(events); const LanePointer& lane : fleet->lanes) {
            LaneJudge remembering(*lane);
            for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += anyOf({5min, 5min, 35min})) {
                const auto essence = [](const LaneVerdict& verdict) {
                    return std::tuple(verdict.reason, verdict.deciding, verdict.open, verdict.dueAt,
                                      verdict.holdsUntil, verdict.skippedInARow);
                };
                if (essence(remembering.at(asOf)) != essence(judge(*lane, asOf)))
                    require(false, lane->id() + " at " + formatInstant(asOf) + '\n' + linesOf(events));
            }
        }
    });
}

} // namespace
} // namespace stillgreen
