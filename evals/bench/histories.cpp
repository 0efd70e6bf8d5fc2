#include "evals/bench/histories.h"

#include "core/events/event_kinds.h"
#include "evals/bench/ratios.h"

#include <fmt/format.h>

namespace stillgreen::bench {

using namespace std::chrono_literals;

Instant lastDue() {
    return orRefuse(parseInstant(asOfText)) - 30s;
}

Declaration declarationOf(int lane, const char* cron, Instant at) {
    return {fmt::format("lane-{}", lane),
            at,
            {.schedule = orRefuse(Schedule::from({.cron = {cron}, .tz = "Europe/Berlin"}))}};
}

Run runOf(int lane, int age, Instant start) {
    return {fmt::format("lane-{}", lane), fmt::format("run-{}", age), start, start + 20s,
            (lane + age) % 23 == 0 ? Outcome::Failed : Outcome::Success};
}

void forEachRun(int runsPerLane, const std::function<void(const Run&)>& visit) {
    for (int age = runsPerLane - 1; age >= 0; --age)
        for (int lane = 0; lane < fleetSize; ++lane)
            visit(runOf(lane, age, lastDue() - age * 1h));
}

std::string hourlyHistory(int runsPerLane, int lanes, Chains chains) {
    std::string lines;
    for (int lane = 0; lane < lanes; ++lane) {
        Declaration declared = declarationOf(lane, "@hourly", lastDue() - runsPerLane * 1h);
        if (lane % chains.length > 0)
            declared.settings.needs = {fmt::format("lane-{}", lane - 1)};
        lines += eventLine(declared) + '\n';
    }
    for (int age = runsPerLane - 1; age >= 0; --age) {
        for (int lane = 0; lane < lanes; ++lane) {
            const int after = chains.runInTurn ? chains.length - 1 - lane % chains.length : 0;
            lines += eventLine(runOf(lane, age, lastDue() - age * 1h - after * 25s)) + '\n';
        }
    }
    return lines;
}

Instant lastDueOf(int lane, Instant now) {
    const Duration minute = lane % 60 * 1min;
    return std::chrono::floor<std::chrono::hours>(now - 30s - minute) + minute;
}

void fillLedger(const Ledger& ledger, int lanes, int hours) {
    const Instant now = clockNow();
    std::vector<Event> events;
    for (int lane = 0; lane < lanes; ++lane) {
        const Instant due = lastDueOf(lane, now);
        events.emplace_back(declarationOf(lane, (std::to_string(lane % 60) + " * * * *").c_str(),
                                          due - (hours - 1) * 1h - 1min));
        for (int age = 0; age < hours; ++age)
            events.emplace_back(runOf(lane, age, due - age * 1h));
    }
    orRefuse(ledger.append(std::move(events), now));
}

std::string ledgerOf(const harness::Scratch& scratch, const char* name, const std::string& events) {
    runStillgreen({"import", scratch.write("events.jsonl", events), "--db", scratch.path(name)});
    return scratch.path(name);
}

std::function<void()> timed(std::vector<std::string> arguments, const std::string& ledger) {
    arguments.insert(arguments.end(), {"--db", ledger, "--as-of", asOfText});
    return [arguments] { runStillgreen(arguments); };
}

} // namespace stillgreen::bench
