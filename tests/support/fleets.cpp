#include "tests/support/fleets.h"

#include "app/present/report.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <nlohmann/json.hpp>

#include <set>

namespace stillgreen {
namespace {

/// A lane may need those with lower numbers, so that there is no cycle.
void addFleetSettings(LaneSettings& settings, int number) {
    if (oneIn(2))
        settings.hosts = anyOf<Hosts>(
            {{Hosts::Rule::Any}, {Hosts::Rule::Each}, {Hosts::Rule::Listed, {"host-1", "host-2"}}});
    if (oneIn(6))
        settings.require = {orRefuse(Condition::parse(anyOf({"duration < 30m", "rows >= 1"})))};
    for (int input = 1; input < number; ++input)
        if (oneIn(2))
            settings.needs.push_back("lane-" + std::to_string(input));
    if (oneIn(5))
        settings.maintenance = {
            {.cron = anyOf({"30 */2 * * *", "0,10 3,7 * * *"}), .length = anyOf({20min, 70min})}};
    settings.alertAfter = anyOf({1, 1, 2, 3});
    settings.alertDelay = anyOf({0min, 0min, 25min});
    settings.recoverAfter = anyOf({1, 1, 2});
}

LaneSettings anySettings(int number = 0) {
    Timing timing;
    const int kind = anyInt(0, 9);
    if (kind < 6)
        timing.cron = {anyOf({"0 * * * *", "*/15 * * * *", "30 */2 * * *", "0,10 3,7 * * *"})};
    else if (kind < 8)
        timing.every = anyOf({20min, 60min});
    else if (kind < 9)
        timing.dueAt = anyMoment();

    LaneSettings settings{.schedule = orRefuse(Schedule::from(timing))};
    settings.grace = anyOf({10min, 5min, 90min});
    settings.maxRuntime = anyOf({60min, 20min});
    settings.early = anyOf({5min, 0min, 15min});
    settings.maySkip = oneIn(3);
    if (oneIn(5))
        settings.minRuntime = 5min;
    if (oneIn(4))
        settings.validFor = 40min;
    addFleetSettings(settings, number);
    return orRefuse(WrittenSettings::of(settings).parsed());
}

Overlay anyOverlay(const std::string& lane) {
    SettingsPatch patch{WrittenSettings::of(anySettings()),
                        {anyOf({"grace", "maxRuntime", "early", "maySkip"})}};
    if (patch.values.every)
        patch.given.emplace("every");
    return {lane, anyMoment(), std::make_shared<const SettingsPatch>(patch)};
}

void addRun(const std::string& lane, std::vector<Event>& events) {
    Run start{.lane = lane, .id = oneIn(3) ? "" : std::to_string(anyInt(0, 40)), .startedAt = anyMoment()};
    // The reports of one run agree on its host, and on whether it was started by hand.
    if (const int number = start.id.empty() ? 0 : std::stoi(start.id); number % 4 != 0) {
        start.host = "host-" + std::to_string(number % 4);
        start.manual = number % 7 == 0;
    }
    // With no id, a ping may pair with another's half, which the serve tests cover.
    start.via = lane == "lane-1" ? "ping" : "";
    if (start.cameByPing() && start.id.empty())
        start.id = "0";
    if (oneIn(6))
        start.scheduledAt = *start.startedAt - anyInt(-2, 30) * 5min;
    Run whole = start;
    whole.endedAt = *start.startedAt + anyOf({0min, 5min, 5min, 25min, 70min, 200min});
    whole.outcome = anyOf({Outcome::Success, Outcome::Success, Outcome::Success, Outcome::Failed,
                           Outcome::PreservedLocal, Outcome::Skipped});
    if (!start.id.empty())
        whole.metrics = {{"rows", std::stoi(start.id) % 5}};
    Run end = whole;
    end.startedAt.reset();

    const int shape = anyInt(0, 9);
    if (shape < 5)
        events.emplace_back(whole);
    if (shape >= 5 && shape < 9)
        events.emplace_back(end);
    if (shape >= 7)
        events.emplace_back(start);
}

Mark anyMarkOf(const std::string& lane) {
    Mark mark{anyOf({EventKind::Pause, EventKind::Pause, EventKind::Resume, EventKind::Seen, EventKind::Seen,
                     EventKind::Retire, EventKind::Gone}),
              lane, anyMoment()};
    if (mark.kind == EventKind::Pause && oneIn(3))
        mark.from = mark.at + anyInt(0, 20) * 5min;
    if (mark.kind == EventKind::Pause && !oneIn(4))
        mark.until = mark.from.value_or(mark.at) + anyInt(0, 30) * 5min;
    if (mark.kind == EventKind::Retire && oneIn(2))
        mark.host = "host-3";
    return mark;
}

/// Pauses get the ids `1`, `2` and so on, which a resumption may name. Now and then a mark is undone.
void addMarks(const std::string& lane, std::vector<Event>& events) {
    for (int count = anyOf({0, 0, 1, 3, 5}); count > 0; --count) {
        Mark mark = anyMarkOf(lane);
        if (mark.kind == EventKind::Pause && !oneIn(4))
            mark.id = std::to_string(count);
        if (mark.kind == EventKind::Resume && oneIn(2))
            mark.pauses = {std::to_string(anyInt(1, 3))};
        if (!mark.id.empty() && oneIn(5))
            events.emplace_back(Undo{lane, mark.at, mark.id});
        events.emplace_back(std::move(mark));
    }
}

/// The days of a long history each have at most one run, and now and then it stops for a while.
void addDailyRuns(const std::string& lane, std::vector<Event>& events) {
    const int daysApart = anyOf({1, 1, 1, 2, 9});
    const int skipsFrom = anyInt(0, longHistoryDays);
    const std::string host = anyOf({"", "host-1"});
    const auto isSkipped = [&](int day) { return day >= skipsFrom && day < skipsFrom + 12; };
    const auto stepAfter = [&](int day) {
        if (isSkipped(day) || isSkipped(day + 1))
            return 1;
        return oneIn(12) ? anyOf({2, 8, 17}) : daysApart;
    };
    for (int day = anyInt(0, 3); day < longHistoryDays; day += stepAfter(day)) {
        const Instant start = at("02:00") + std::chrono::days(day);
        const Outcome usual = oneIn(8) ? Outcome::Failed : Outcome::Success;
        events.emplace_back(Run{.lane = lane,
                                .id = std::to_string(day),
                                .startedAt = start,
                                .endedAt = start + 5min,
                                .outcome = isSkipped(day) ? Outcome::Skipped : usual,
                                .host = host});
    }
}

LaneSettings withAnyTiles(LaneSettings settings) {
    if (oneIn(3))
        settings.label = "Shared";
    if (oneIn(4))
        settings.tiles = {anyOf({"board/Website", "wall/Lane 1"})};
    return settings;
}

Tiles anyTiles() {
    std::vector<Tile> tiles;
    for (const char* name : {"Lane 1", "lane_2", "shared", "Website"})
        if (oneIn(2))
            tiles.push_back({name, anyOf({Verdict::Healthy, Verdict::Healthy, Verdict::Attention})});
    return Tiles(std::move(tiles));
}

/// Tiles often repeat, as those of a polled dashboard do.
void addDashboards(std::vector<Event>& events) {
    for (const char* name : {"board", "wall"}) {
        Tiles tiles;
        for (int count = anyOf({0, 1, 4}); count > 0; --count) {
            if (oneIn(2))
                tiles = anyTiles();
            const Instant observed = anyMoment();
            events.emplace_back(Dashboard{.name = name,
                                          .verdict = anyOf({Verdict::Healthy, Verdict::Attention}),
                                          .observedAt = observed,
                                          .validity = {observed + 1h},
                                          .tiles = tiles});
        }
    }
}

} // namespace

Instant anyMoment() {
    return at("00:00") + anyInt(0, 144) * 5min;
}

std::vector<Event> anyEvents() {
    std::vector<Event> events;
    for (int number = anyInt(1, 3); number > 0; --number) {
        const std::string lane = "lane-" + std::to_string(number);
        std::set<Instant> declared;
        for (int count = anyOf({1, 1, 2, 3, 0}); count > 0; --count)
            declared.insert(count == 1 && !oneIn(4) ? at("00:00") : anyMoment());
        for (const Instant moment : declared)
            events.emplace_back(Declaration{lane, moment, withAnyTiles(anySettings(number))});
        if (oneIn(3))
            events.emplace_back(anyOverlay(lane));
        for (int count = anyInt(0, 14); count > 0; --count)
            addRun(lane, events);
        addMarks(lane, events);
    }
    addDashboards(events);
    for (int count = anyOf({0, 0, 1, 2}); count > 0; --count) {
        const Instant began = anyMoment();
        events.emplace_back(Outage{began, began + anyOf({5min, 40min, 180min})});
    }
    if (oneIn(4)) {
        const Instant began = anyMoment();
        const Outage lost{began, began + anyOf({5min, 40min, 180min}), true};
        events.emplace_back(lost);
        if (oneIn(2))
            events.emplace_back(Mark{EventKind::Lost, "lane-1", lost.at, lost.until});
    }
    events.emplace_back(Declaration{"constant", at("00:00")});
    return events;
}

std::vector<Event> withAnyCalendars(std::vector<Event> events) {
    if (oneIn(2))
        return events;
    for (Event& event : events) {
        auto* declaration = std::get_if<Declaration>(&event);
        if (declaration == nullptr || oneIn(3))
            continue;
        WrittenSettings written = WrittenSettings::of(declaration->settings);
        if (!written.cron.empty() && oneIn(2)) {
            written.cron.clear();
            written.rrule = "DTSTART:20160101T000000 RRULE:FREQ=MINUTELY;INTERVAL=50";
        }
        // The day changes there at 07:00 UTC, in the middle of the generated moments.
        written.tz = "America/Los_Angeles";
        written.holidays = {"bank"};
        written.onHoliday = anyOf({OnHoliday::Skip, OnHoliday::Next, OnHoliday::Previous});
        declaration->settings = orRefuse(written.parsed());
    }
    const Day monday = orRefuse(parseDay("2026-07-27"));
    for (const Instant moment : {at("00:00"), anyMoment(), anyMoment()})
        events.insert(events.begin(),
                      HolidayList{"bank", moment, {monday + std::chrono::days(anyInt(0, 2))}});
    return events;
}

std::vector<Event> anyPolledEvents() {
    const auto anyLane = [] { return "lane-" + std::to_string(anyInt(1, 3)); };
    std::vector<Event> events = anyEvents();
    for (Event& event : events) {
        if (auto* declaration = std::get_if<Declaration>(&event))
            declaration->source = "source/s";
        if (auto* run = std::get_if<Run>(&event))
            run->via.clear();
    }
    events.emplace_back(
        Declaration{"source/s", at("00:00"), {.schedule = orRefuse(Schedule::from({.every = 20min}))}});
    for (Instant poll = at("00:00"); poll < at("13:00"); poll += 5min * anyInt(2, 9)) {
        const bool fails = oneIn(5);
        events.emplace_back(
            Run{.lane = "source/s", .endedAt = poll, .outcome = fails ? Outcome::Failed : Outcome::Success});
        if (!fails && oneIn(3))
            events.emplace_back(Mark{EventKind::Seen, anyLane(), poll});
        if (!fails && oneIn(12))
            events.emplace_back(Doubt{.lane = anyLane(),
                                      .at = poll,
                                      .input = "source/s",
                                      .gaps = oneIn(2) ? Gaps{Gap::Unreadable} : Gaps()});
    }
    return events;
}

std::vector<Event> anyLongEvents() {
    std::vector<Event> events;
    for (const char* lane : {"lane-1", "lane-2"}) {
        LaneSettings settings{.maySkip = !oneIn(4)};
        if (oneIn(2))
            settings.schedule = orRefuse(Schedule::from({.cron = {"0 2 * * *"}}));
        if (oneIn(5))
            settings.validFor = std::chrono::days(anyOf({3, 9}));
        if (oneIn(6))
            settings.maintenance = {{.cron = "0 2 * * *", .length = 20min}};
        if (oneIn(4))
            settings.hosts = {Hosts::Rule::Each};
        if (!oneIn(5))
            events.emplace_back(
                Declaration{lane, at("00:00"), orRefuse(WrittenSettings::of(settings).parsed())});
        addDailyRuns(lane, events);
    }
    return events;
}

std::string linesOf(const std::vector<Event>& events) {
    std::string lines;
    for (const Event& event : events)
        lines += eventLine(event) + '\n';
    return lines;
}

std::string statusText(const Workspace& workspace, Instant asOf) {
    return json::pretty(report(orRefuse(statusOf(workspace, {asOf, asOf}))).json());
}

} // namespace stillgreen
