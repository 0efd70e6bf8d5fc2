#include "core/ledger/ledger.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"

#include <fmt/format.h>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

void measureQuestions(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string plain = ledgerOf(scratch, "plain.db", hourlyHistory(100));
    const std::string chained = ledgerOf(scratch, "chained.db", hourlyHistory(100, fleetSize, {10, true}));
    const std::string together = ledgerOf(scratch, "together.db", hourlyHistory(100, fleetSize, {10, false}));
    const auto whole = medianSeconds(9, {timedStatus(plain), timedStatus(chained),
                                         timed({"incidents", "--open"}, plain), timedStatus(together)});
    record(state, {"status, chains of ten that run in turn", whole[1], "with no needs", whole[0]});
    record(state, {"the same, all starting at one instant", whole[3], "with no needs", whole[0]});
    record(state, {"incidents --open", whole[2], "status", whole[0]});

    const std::string alone = ledgerOf(scratch, "alone.db", hourlyHistory(100, 1));
    const auto one =
        medianSeconds(51, {timed({"lane", "show", "lane-0"}, plain), timed({"lane", "show", "lane-0"}, alone),
                           timed({"runs", "lane-0"}, plain), timed({"runs", "lane-0"}, alone)});
    record(state, {"lane show", one[0], "in a ledger of that lane alone", one[1]});
    record(state, {"a page of runs", one[2], "in a ledger of that lane alone", one[3]});
}

void measureGrowth(benchmark::State& state) {
    const harness::Scratch scratch;
    const auto chain = medianSeconds(
        5,
        {timedStatus(ledgerOf(scratch, "long.db", hourlyHistory(10, fleetSize, {fleetSize, false}))),
         timedStatus(ledgerOf(scratch, "short.db", hourlyHistory(10, fleetSize / 10, {fleetSize, false})))});
    record(state, {"status, one chain of 10,000 lanes", chain[0], "of 1,000", chain[1]});

    const auto skipping = [&](const char* name, std::chrono::weeks length) {
        Declaration declared = declarationOf(0, "* * * * *", lastDue() - length);
        declared.settings.maySkip = true;
        std::string lines = eventLine(declared) + '\n';
        for (Instant due = declared.at; due < lastDue(); due += 1min)
            lines +=
                eventLine(Run{.lane = declared.lane, .endedAt = due, .outcome = Outcome::Skipped}) + '\n';
        return timed({"history"}, ledgerOf(scratch, name, lines));
    };
    const auto history = medianSeconds(
        5, {skipping("ten.db", std::chrono::weeks(10)), skipping("one.db", std::chrono::weeks(1))});
    record(state,
           {"history, a minutely lane that skips for ten weeks", history[0], "for one week", history[1]});
}

void measureApply(benchmark::State& state) {
    const harness::Scratch scratch;
    std::string lanes = "lanes:\n";
    for (int lane = 0; lane < fleetSize; ++lane)
        lanes += fmt::format("  lane-{}: {{cron: '@hourly', tags: [etl]}}\n", lane);
    const std::string ledger = scratch.path("ledger.db");
    const auto eventsAfterApplying = [&] {
        runStillgreen({"apply", scratch.write("lanes.yaml", lanes), "--db", ledger});
        const std::string dump =
            harness::runProcess({{harness::programPath("stillgreen"), "dump", "--db", ledger}}).out;
        return static_cast<double>(std::ranges::count(dump, '\n'));
    };
    const double first = eventsAfterApplying();
    record(state, {"events written by a second apply", eventsAfterApplying() - first, "by the first", first,
                   Unit::Count});
}

/// Lanes that are due on working days, on each month's last working day, or every second week. Each has a
/// time of day of its own, and has served its last ten due times.
std::string workingHistory(std::optional<int> yearOfStart) {
    constexpr auto crons = nameList("* * 1-5", "L * *", "* * 1");
    constexpr auto rules =
        nameList("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
                 "FREQ=WEEKLY;INTERVAL=2");
    const Instant declaredAt = lastDue() - std::chrono::days(365);
    HolidayList bank{"bank", declaredAt};
    for (int count = 0; count < 120; ++count)
        bank.days.push_back(orRefuse(parseDay("2018-01-01")) + std::chrono::days(count * 33));
    const HolidayLists lists({bank});
    std::string lines = yearOfStart ? eventLine(bank) + '\n' : "";
    for (int lane = 0; lane < fleetSize; ++lane) {
        const int hour = lane / 60 % 24;
        Timing timing{.tz = "Europe/Berlin"};
        if (yearOfStart) {
            timing.rrule = fmt::format("DTSTART:{}01{:02}T{:02}{:02}00 RRULE:{}", *yearOfStart, lane % 28 + 1,
                                       hour, lane % 60, rules.at(lane % 3));
            timing.holidays = {"bank"};
            timing.onHoliday = static_cast<OnHoliday>(lane / 3 % 3);
        } else {
            timing.cron = {fmt::format("{} {} {}", lane % 60, hour, crons.at(lane % 3))};
        }
        Declaration declared{
            fmt::format("lane-{}", lane), declaredAt, {.schedule = orRefuse(Schedule::from(timing))}};
        lists.giveTo(declared.settings.schedule, declaredAt);
        lines += eventLine(declared) + '\n';
        Instant due = lastDue() - 1h;
        for (int age = 0; age < 10; ++age)
            lines += eventLine(runOf(lane, age, due = declared.settings.schedule.before(due))) + '\n';
    }
    return lines;
}

void measureCalendars(benchmark::State& state) {
    const harness::Scratch scratch;
    const auto status =
        medianSeconds(9, {timedStatus(ledgerOf(scratch, "cron.db", workingHistory(std::nullopt))),
                          timedStatus(ledgerOf(scratch, "recent.db", workingHistory(2025))),
                          timedStatus(ledgerOf(scratch, "old.db", workingHistory(2016)))});
    record(state, {"status, with recurrences and holidays", status[1], "with plain cron", status[0]});
    record(state, {"the same, with DTSTART ten years back", status[2], "with plain cron", status[0]});
}

const bool fleetAdded = add("fleet/calendars", measureCalendars) &&
                        add("fleet/questions", measureQuestions) && add("fleet/growth", measureGrowth) &&
                        add("fleet/apply", measureApply);

} // namespace
} // namespace stillgreen::bench
