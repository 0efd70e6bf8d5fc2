#include "app/decisions/staleness.h"
#include "core/decisions/entries.h"
#include "core/ledger/sqlite.h"
#include "evals/bench/ratios.h"
#include "evals/harness/home.h"
#include "evals/harness/web_server.h"

#include <fmt/format.h>

#include <filesystem>
#include <thread>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

/// Each decision rests on two facts, and one fact in a hundred is retracted.
void fillWithDecisions(const Ledger& ledger, int count) {
    const Instant now = clockNow();
    std::vector<Fact> facts;
    std::vector<Event> events;
    for (int index = 0; index < count; ++index) {
        Fact& fact = facts.emplace_back(
            Fact{{}, fmt::format("service-{}", index), "runs-on", fmt::format("host-{}", index % 977), 0.9});
        fact.id = fact.ownId();
        events.emplace_back(entryOf(fact, now - 2h));
    }
    for (int index = 0; index < count; ++index) {
        Decision decision{{},
                          fmt::format("decision-{}", index),
                          "Keep it where it is.",
                          {{PremiseKind::Fact, facts[index].id},
                           {PremiseKind::Fact, facts[(index * 7919L + 1) % count].id}}};
        decision.id = decision.ownId();
        events.emplace_back(entryOf(std::move(decision), now - 1h));
    }
    for (int index = 0; index < count; index += 100) {
        facts[index].retracted = true;
        events.emplace_back(entryOf(facts[index], now - 1min));
    }
    orRefuse(ledger.append(std::move(events), now));
}

void measureLedger(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string path = scratch.path("ledger.db");
    fillWithDecisions(Ledger(path), 100'000);
    const auto seconds = medianSeconds(
        9, {[&] {
                runStillgreen({"stale", "--db", path});
            },
            [&] {
                runProgram({"sqlite3", "-cmd", ".output /dev/null", path, "SELECT * FROM events"});
            }});
    record(state, {"stale, 100,000 facts and 100,000 decisions", seconds[0],
                   "the sqlite3 shell's scan of those rows", seconds[1]});
    record(state, {.what = "the same, peak memory",
                   .ours = peakBytesOfStillgreen({"stale", "--db", path}),
                   .unit = Unit::Bytes});

    runStillgreen({"commit", "-m", "all", "--db", path});
    std::uintmax_t most = 0;
    for (int round = 0; round < 50; ++round) {
        const std::uintmax_t before = std::filesystem::file_size(path);
        runStillgreen({"fact", "add", "one", "more", std::to_string(round), "--db", path});
        runStillgreen({"commit", "-m", "one more", "--db", path});
        most = std::max(most, std::filesystem::file_size(path) - before);
    }
    record(state, {.what = "a one-fact commit there, the most of 50",
                   .ours = static_cast<double>(most),
                   .unit = Unit::Bytes});
}

void measureFolder(benchmark::State& state) {
    const harness::Home home;
    constexpr unsigned files = 1000;
    std::string paths;
    for (unsigned index = 0; index < files; ++index)
        paths.append(home.write(fmt::format("tree/{}/{}", index % 20, index),
                                std::string(16'384, static_cast<char>(index)))) += '\n';
    const unsigned cores = std::thread::hardware_concurrency();
    const std::string list = home.write("paths", paths);
    const auto onEveryCore = [&](std::vector<std::string> hasher) {
        hasher.insert(hasher.begin(), {"xargs", "-a", list, fmt::format("-P{}", cores),
                                       fmt::format("-n{}", files / cores + 1)});
        return [hasher] { runProgram(hasher); };
    };
    home.run({"decide", "d", "x", "--on", "file:tree"});
    const auto check = [&] { runToSuccess(home.launch({"check", "d"})); };
    const auto seconds =
        medianSeconds(21, {check, onEveryCore({"sha256sum"}), onEveryCore({"openssl", "dgst", "-sha256"})});
    record(state,
           {"check, a folder of 1,000 files of 16 KiB", seconds[0], "sha256sum on every core", seconds[1]});
    record(state,
           {"the same, against the same SHA-256 code", seconds[0], "openssl dgst on every core", seconds[2]});
}

void measureParallel(benchmark::State& state) {
    const harness::Home home;
    harness::WebServer web;
    std::vector<std::string> decide{"decide", "eight", "x"};
    for (int index = 0; index < 8; ++index) {
        web.put(fmt::format("/{}", index), {.body = "x", .delay = 100ms});
        decide.insert(decide.end(), {"--on", web.url(fmt::format("/{}", index))});
    }
    home.run(decide);
    home.run({"decide", "one", "x", "--on", web.url("/0")});
    const auto seconds = medianSeconds(9, {[&] {
                                               runToSuccess(home.launch({"check", "eight"}));
                                           },
                                           [&] {
                                               runToSuccess(home.launch({"check", "one"}));
                                           }});
    record(state, {"check, eight sources of 100 ms each", seconds[0], "one of them", seconds[1]});
}

const bool decisionsAdded = add("decisions/ledger", measureLedger) &&
                            add("decisions/folder", measureFolder) &&
                            add("decisions/parallel", measureParallel);

} // namespace
} // namespace stillgreen::bench
