#include "app/dashboards/review_report.h"
#include "app/present/fleet_stats.h"
#include "app/present/history.h"
#include "app/present/incident_list.h"
#include "app/workspace/lane_batches.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using namespace std::chrono_literals;

/// Adds lanes whose ids sort before, among and after the generated ones, so that those fall into different
/// batches. Some begin only after the span that is asked about.
std::vector<Event> amongManyLanes(std::vector<Event> events) {
    for (int number = 0; number < 80; ++number) {
        const std::string lane = fmt::format("{}-filler-{}", static_cast<char>('a' + anyInt(0, 3)), number);
        const bool isTooSmall = number % 9 == 0;
        events.emplace_back(
            stillgreen::Run{.lane = lane,
                            .endedAt = anyMoment(),
                            .outcome = isTooSmall ? Outcome::PreservedLocal : Outcome::Success,
                            .fileIsTooSmall = isTooSmall});
        if (number % 20 == 0)
            events.emplace_back(Rename{lane, "z-" + lane, anyMoment()});
    }
    return events;
}

std::string answersOverTime(const Workspace& workspace, Instant from, Instant to) {
    const StatusQuery query{to};
    const auto bothForms = [](const Report& answer) {
        return toMarkdown(answer.page()) + answer.json().dump();
    };
    return bothForms(report(orRefuse(historyOf(workspace, std::nullopt, query)), Zone())) +
           bothForms(report(orRefuse(historyOf(workspace, from, query)), Zone())) +
           bothForms(report(orRefuse(statsOf(workspace, from, query)))) +
           bothForms(report(orRefuse(outlinedIncidentsOf(workspace, query, from)))) +
           report(orRefuse(reviewDashboards(workspace, query, from)), {}).json().at("dashboards").dump();
}

TEST(LaneBatches, ALedgerReadInBatchesAnswersAsAFileReadWhole) {
    checkProperty(25, [] {
        const std::vector<Event> events = amongManyLanes(anyEvents());
        const Ledger ledger = Ledger::inMemory();
        orRefuse(ledger.append(events, later()));
        const Workspace file = opened(linesOf(events));
        const Instant from = anyMoment();
        const Instant to = from + anyInt(1, 8) * 1h;
        require(answersOverTime(Workspace::of(ledger), from, to) == answersOverTime(file, from, to),
                fmt::format("{} to {}\n{}", formatInstant(from), formatInstant(to), linesOf(events)));

        const IncidentList whole = orRefuse(incidentsOf(file, {to}, from));
        const IncidentList outlined = orRefuse(outlinedIncidentsOf(Workspace::of(ledger), {to}, from));
        require(toMarkdown(report(whole).page()) == toMarkdown(report(outlined).page()), linesOf(events));
    });
}

std::vector<Event> oneRunEach(int lanes) {
    std::vector<Event> events;
    events.reserve(lanes);
    for (int lane = 0; lane < lanes; ++lane)
        events.emplace_back(stillgreen::Run{.lane = fmt::format("lane-{}", lane), .endedAt = at("01:00")});
    return events;
}

TEST(LaneBatches, BusyLanesAreReadFewAtATimeAndQuietOnesMany) {
    const Ledger ledger = Ledger::inMemory();
    orRefuse(ledger.append(oneRunEach(300), later()));
    const auto sizesWith = [&](std::size_t runsOfLane) {
        std::vector<std::size_t> sizes;
        orRefuse(readInBatches(Workspace::of(ledger), {}, [&](const Workspace&, const auto& lanes) {
            sizes.push_back(lanes.size());
            return Result<std::size_t>(lanes.size() * runsOfLane);
        }));
        return sizes;
    };
    EXPECT_THAT(sizesWith(1), testing::ElementsAre(32, 256, 12));
    EXPECT_THAT(sizesWith(500), testing::ElementsAre(32, 100, 100, 68));
}

TEST(LaneBatches, ALaneThatIsOnlyInTheSpoolIsRead) {
    const Sandbox box;
    const Ledger ledger(box.path("ledger.db"));
    orRefuse(ledger.append(oneRunEach(40), later()));
    orRefuse(ledger.spool(stillgreen::Run{.lane = "spooled", .endedAt = at("01:00")}));
    EXPECT_EQ(orRefuse(outlinedIncidentsOf(Workspace::of(ledger), {at("02:00")}, at("00:00"))).openCount(),
              41U);
}

TEST(LaneBatches, ProgressIsShownOnlyOnATerminal) {
    const Sandbox box;
    box.must({"import", box.write("runs.jsonl", linesOf(oneRunEach(40)))});
    EXPECT_THAT(box.shell("script -qc 'stillgreen history >/dev/null' /dev/null").out,
                HasSubstr("reading  [########################      ]  80%"));
    EXPECT_EQ(box.run({"history"}).err, "");
}

TEST(LaneBatches, RestoreAndPruneShowProgressToo) {
    const Sandbox box;
    std::vector<Event> runs{Declaration{"job", at("2025-01-01T00:00Z"), {.validFor = 24h}}};
    for (int minute = 0; minute < 5000; ++minute)
        runs.emplace_back(stillgreen::Run{
            .lane = "job", .endedAt = at("2025-01-01T00:00Z") + minute * 1min, .outcome = Outcome::Success});
    box.must({"import", box.write("runs.jsonl", linesOf(runs))});
    box.must({"backup", "copy.db"});
    const auto shownBy = [&](const char* command) {
        return box.shell(fmt::format("script -qc 'stillgreen {} >/dev/null' /dev/null", command)).out;
    };
    EXPECT_THAT(shownBy("restore copy.db"),
                testing::AllOf(HasSubstr("keeping  [###"), HasSubstr("copying  [###")));
    EXPECT_THAT(shownBy("prune --older-than 1d"),
                testing::AllOf(HasSubstr("planning ["), HasSubstr("pruning  [###")));
}

} // namespace
} // namespace stillgreen
