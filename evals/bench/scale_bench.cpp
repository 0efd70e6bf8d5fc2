#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"
#include "evals/harness/decision_chain.h"
#include "evals/harness/served.h"

#include <fmt/format.h>

#include <filesystem>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

std::string laneOnHosts(int hosts) {
    std::string lines =
        R"({"type":"lane","id":"lane-0","at":"2026-07-27T13:30Z","cron":"@hourly","hosts":"each"})"
        "\n";
    for (int age = 9; age >= 0; --age)
        for (int host = 0; host < hosts; ++host) {
            Run run = runOf(0, age, lastDue() - age * 1h);
            run.host = fmt::format("host-{}", host);
            run.id += run.host;
            lines += eventLine(run) + '\n';
        }
    return lines;
}

std::string laneWithIncidents(int count) {
    std::string lines = eventLine(declarationOf(0, "@hourly", lastDue() - 2 * count * 1h)) + '\n';
    for (int age = 2 * count - 1; age >= 0; --age) {
        Run run = runOf(0, age, lastDue() - age * 1h);
        run.outcome = age % 2 == 0 ? Outcome::Success : Outcome::Failed;
        lines += eventLine(run) + '\n';
    }
    return lines;
}

double peakBytes(std::vector<std::string> arguments, const std::string& ledger) {
    arguments.insert(arguments.end(), {"--db", ledger, "--as-of", asOfText});
    return peakBytesOfStillgreen(std::move(arguments));
}

void measureLargeFleet(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string large = ledgerOf(scratch, "large.db", hourlyHistory(10, 10 * fleetSize));
    const std::string usual = ledgerOf(scratch, "usual.db", hourlyHistory(10));
    const auto lastRuns = [&] {
        runProgram({"sqlite3", usual, "SELECT lane, outcome, max(ended) FROM runs GROUP BY lane"});
    };
    const auto seconds = medianSeconds(5, {timedStatus(large), timedStatus(usual), lastRuns});
    record(state, {"status, 100,000 lanes", seconds[0], "10,000 lanes", seconds[1]});
    record(state,
           {.what = "the same, peak memory", .ours = peakBytes({"status"}, large), .unit = Unit::Bytes});
    record(state, {"status, 10,000 lanes", seconds[1], "the sqlite3 shell printing each lane's last run",
                   seconds[2]});
    record(state, {.what = "export, 100,000 lanes, peak memory",
                   .ours = peakBytes({"export"}, large),
                   .unit = Unit::Bytes});
}

/// Two days of hourly runs, each with the output that a typical job leaves.
void measureExport(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string path = scratch.path("ledger.db");
    constexpr int hours = 48;
    std::vector<Event> events;
    for (int lane = 0; lane < fleetSize; ++lane)
        events.emplace_back(declarationOf(lane, "@hourly", lastDue() - hours * 1h));
    forEachRun(hours, [&](Run run) {
        run.output = fmt::format("{:.<300}\n", "Copied the rows of " + run.lane);
        events.emplace_back(std::move(run));
        if (events.size() >= fleetSize)
            orRefuse(Ledger(path).append(std::exchange(events, {}), clockNow()));
    });
    const std::string file = scratch.path("export.json");
    record(state,
           {"export of a day, 10,000 hourly lanes, peak memory", peakBytes({"export", "-o", file}, path),
            "status", peakBytes({"status"}, path), Unit::Bytes});
    record(state, {.what = "the same, its file",
                   .ours = static_cast<double>(std::filesystem::file_size(file)),
                   .unit = Unit::Bytes});
    record(state, {.what = "verify of that file, peak memory",
                   .ours = peakBytesOfStillgreen({"verify", file}),
                   .unit = Unit::Bytes});
    const auto seconds =
        medianSeconds(3, {timed({"export", "-o", file}, path),
                          timed({"history", "--from", formatInstant(lastDue() - 24h)}, path)});
    record(state, {"export of a day, 10,000 hourly lanes", seconds[0], "history of that day", seconds[1]});
}

void measureLongChain(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string ledger = ledgerOf(scratch, "chain.db", harness::decisionChain(100'000));
    record(state, {.what = "stale --json, a chain of 100,000 decisions, peak memory",
                   .ours = peakBytes({"stale", "--json"}, ledger),
                   .unit = Unit::Bytes});
}

double secondsOfSummary(int lanes) {
    harness::Home home;
    std::string lines;
    for (int lane = 0; lane < lanes; ++lane) {
        const Declaration declared = declarationOf(lane, "@yearly", clockNow() - 1h);
        lines += eventLine(declared) + '\n' + eventLine(runOf(lane, 0, clockNow() - 1min)) + '\n';
    }
    home.environment = {{"STILLGREEN_PING_KEY", "key"},
                        {"STILLGREEN_DB", ledgerOf(home, "ledger.db", lines)}};
    const harness::Served server(home);
    harness::PingClient client(server.port(), server.madeToken());
    const auto get = [&](const std::string& path) {
        if (client.get(path) != 200)
            throw std::runtime_error("the server refused " + path);
    };
    std::vector<double> seconds;
    for (int round = 0; round < 201; ++round) {
        get(fmt::format("/ping/key/lane-{}/{}", round / 2 * 97 % lanes, (round + 1) % 2));
        seconds.push_back(secondsOf([&] { get("/v1/summary"); }));
    }
    return quantile(seconds, 0.5);
}

void measureSummary(benchmark::State& state) {
    record(state, {"a server's summary just after a write, 100,000 lanes", secondsOfSummary(10 * fleetSize),
                   "100 lanes", secondsOfSummary(100)});
}

struct Dimension {
    const char* name;
    std::function<std::string(int)> history;
    std::string_view commands; ///< With commas between.
};

/// Records the command whose time grows most.
void measureGrowthIn(benchmark::State& state, const Dimension& dimension) {
    const harness::Scratch scratch;
    const std::string large = ledgerOf(scratch, "large.db", dimension.history(10'000));
    const std::string small = ledgerOf(scratch, "small.db", dimension.history(1000));
    Ratio worst{.baselineName = "1,000", .baseline = 1};
    for (const std::string_view command : split(dimension.commands, ",")) {
        const auto parts = words(command);
        const std::vector<std::string> arguments(parts.begin(), parts.end());
        const auto seconds = medianSeconds(3, {timed(arguments, large), timed(arguments, small)});
        if (seconds[0] / seconds[1] > worst.ours / worst.baseline) {
            worst.what = fmt::format("10,000 {}: {}", dimension.name, command);
            worst.ours = seconds[0];
            worst.baseline = seconds[1];
        }
    }
    record(state, std::move(worst));
}

void measureGrowthOfEachCommand(benchmark::State& state) {
    const std::string_view ofLanes =
        "status,lane list,lane show lane-0,lane graph,lane export,runs "
        "lane-0,history,incidents,stats,export,dump,doctor,prune --older-than 1h --dry-run";
    for (const Dimension& dimension :
         {Dimension{"lanes", [](int count) { return hourlyHistory(10, count); }, ofLanes},
          Dimension{"runs of a lane", [](int count) { return hourlyHistory(count, 1); }, ofLanes},
          Dimension{"hosts of a lane", laneOnHosts, ofLanes},
          Dimension{"incidents of a lane", laneWithIncidents, ofLanes},
          Dimension{"decisions in a chain", harness::decisionChain,
                    "stale,stale --json,check decision-999,fact list,dump,doctor"}})
        measureGrowthIn(state, dimension);
}

const bool scaleAdded = add("scale/fleet", measureLargeFleet) && add("scale/export", measureExport) &&
                        add("scale/chain", measureLongChain) && add("scale/summary", measureSummary) &&
                        add("scale/growth", measureGrowthOfEachCommand);

} // namespace
} // namespace stillgreen::bench
