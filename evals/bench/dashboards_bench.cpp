#include "core/events/repeated_tiles.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"

#include <fmt/format.h>

namespace stillgreen::bench {
namespace {

using namespace std::chrono_literals;

constexpr int dashboardCount = 5;

Tiles greenTiles(int first, int count) {
    std::vector<Tile> tiles;
    for (int lane = first; lane < first + count; ++lane)
        tiles.push_back({fmt::format("Lane {}", lane), Verdict::Healthy});
    return Tiles(std::move(tiles));
}

/// Five dashboards that share the fleet between them, each observed every hour for a week.
std::string weekOfDashboards() {
    constexpr int tileCount = fleetSize / dashboardCount;
    std::vector<Dashboard> observations;
    for (int number = 0; number < dashboardCount; ++number) {
        const Tiles tiles = greenTiles(number * tileCount, tileCount);
        for (Instant at = lastDue() - std::chrono::weeks(1); at <= lastDue(); at += 1h)
            observations.push_back({.name = fmt::format("wall-{}", number),
                                    .verdict = Verdict::Healthy,
                                    .observedAt = at,
                                    .validity = {at + 2h},
                                    .tiles = tiles});
    }
    referToRepeatedTiles(observations);
    std::string lines;
    for (const Dashboard& each : observations)
        lines += eventLine(each) + '\n';
    return lines;
}

std::string dailyHistory(int days) {
    std::string lines;
    for (int lane = 0; lane < fleetSize; ++lane) {
        lines += eventLine(declarationOf(lane, "0 0 * * *", lastDue() - std::chrono::days(days))) + '\n';
        for (int age = 0; age < days; ++age)
            lines += eventLine(runOf(lane, age, lastDue() - std::chrono::days(age))) + '\n';
    }
    return lines;
}

void measureReview(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string dashboards = weekOfDashboards();
    const std::string daily = ledgerOf(scratch, "daily.db", dailyHistory(30) + dashboards);
    const std::string hourly = ledgerOf(scratch, "hourly.db", hourlyHistory(7 * 24) + dashboards);
    const auto seconds = medianSeconds(5, {timed({"dashboards"}, daily), timedStatus(daily),
                                           timed({"dashboards"}, hourly), timedStatus(hourly)});
    record(state, {"dashboards, 10,000 daily lanes and 5 of 2,000 tiles", seconds[0], "status", seconds[1]});
    record(state, {"the same, hourly lanes", seconds[2], "status", seconds[3]});
}

/// Stores what a poll does: the dashboard, and the run of the source's lane.
void measurePolledDay(benchmark::State& state) {
    const harness::Scratch scratch;
    const std::string path = scratch.path("polled.db");
    const Tiles tiles = greenTiles(0, 500);
    const auto pollFor = [&](Instant from, Duration length) {
        const Ledger ledger(path);
        for (Instant at = from; at < from + length; at += 1min)
            orRefuse(ledger.append({Dashboard{.name = "wall",
                                              .verdict = Verdict::Healthy,
                                              .observedAt = at,
                                              .validity = {at + 15min},
                                              .tiles = tiles},
                                    Run{.lane = "source/wall",
                                        .endedAt = at,
                                        .outcome = Outcome::Success,
                                        .configuration = "0123abcd"}},
                                   at));
        return static_cast<double>(orRefuse(ledger.examine(from + length)).store.bytes);
    };
    const double before = pollFor(lastDue(), 1min);
    record(state, {"a day of minutely polls of 500 unchanged tiles", pollFor(lastDue() + 1min, 24h) - before,
                   "", 0, Unit::Bytes});
}

const bool dashboardsAdded =
    add("dashboards/review", measureReview) && add("dashboards/polled", measurePolledDay);

} // namespace
} // namespace stillgreen::bench
