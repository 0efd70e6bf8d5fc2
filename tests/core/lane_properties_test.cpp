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

TEST(LaneProperty, ThePauseIndexAgreesWithTheListOfKnownPauses) {
    checkProperty(300, [] {
        const auto minute = [](int least, int most) { return at("00:00") + anyInt(least, most) * 1min; };
        LaneEvents events;
        for (int count = anyInt(0, 12); count > 0; --count) {
            Mark pause{
                .kind = EventKind::Pause, .lane = "a", .at = minute(0, 40), .id = std::to_string(count)};
            if (oneIn(2))
                pause.from = minute(0, 40);
            if (!oneIn(4))
                pause.until = pause.from.value_or(pause.at) + anyInt(0, 10) * 1min;
            if (oneIn(2))
                events.marks.push_back(
                    {.kind = EventKind::Resume, .lane = "a", .at = minute(0, 50), .pauses = {pause.id}});
            events.marks.push_back(std::move(pause));
        }
        const Lane lane("a", std::move(events));
        for (Instant asOf = at("00:00"); asOf < at("00:55"); asOf += 3min) {
            const std::vector<Span> known = lane.pausesKnownAt(asOf);
            for (Instant instant = at("00:00"); instant < at("00:55"); instant += 1min) {
                Instant end = instant;
                Instant nextStart = never;
                for (const Span& pause : known) {
                    if (pause.contains(instant))
                        end = pause.to;
                    if (pause.from > instant)
                        nextStart = std::min(nextStart, pause.from);
                }
                require(lane.pauseIndex().endOf(instant, asOf) == end, "the end of the pause");
                require(lane.pauseIndex().nextStart(instant, asOf) == nextStart, "the next pause");
            }
        }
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
