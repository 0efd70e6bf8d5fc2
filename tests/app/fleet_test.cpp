#include "core/base/text.h"
#include "evals/harness/served.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

constexpr std::string_view teamFile = R"(name: data-team
defaults: {tz: UTC, owner: data}
lanes:
  export: {cron: "0 2 * * *", tags: [etl], require: ["rows >= 1000"]}
  report: {cron: "0 4 * * *", needs: [export], runbook: handbook/report.md}
  007: {every: 7d, owner: no, tags: [on]}
)";

struct TeamFleet : testing::Test {
    Sandbox box;

    void SetUp() override {
        box.write("lanes.yaml", teamFile);
        box.must({"apply", "lanes.yaml", "--at", "2026-07-25T00:00Z"});
    }

    /// Three nights of `export`, of which the last loads too little, and the reports that read them.
    void runThreeNights() const {
        std::string events;
        for (const auto& [day, rows, minutes] : {std::tuple{25, 1200, 10}, {26, 1300, 20}, {27, 7, 30}})
            events += fmt::format(
                R"({{"type":"run","lane":"export","run":"e{0}","startedAt":"2026-07-{0}T02:01Z","endedAt":"2026-07-{0}T02:{2}Z","outcome":"success","host":"db1","metrics":{{"rows":{1}}},"output":"loaded {1}\n"}}
{{"type":"run","lane":"report","run":"r{0}","endedAt":"2026-07-{0}T04:05Z","outcome":"success"}}
)",
                day, rows, minutes + 1);
        box.must({"import", box.write("runs.jsonl", events)});
    }

    std::string askAtNoon(Sandbox::Arguments arguments, const Sandbox::Arguments& pointers) const {
        arguments.insert(arguments.end(), {"--as-of", "2026-07-27T12:00Z"});
        return box.ask(std::move(arguments), pointers);
    }
};

TEST_F(TeamFleet, ApplyingAgainWritesNothingAndAnExportAppliesAsItIs) {
    const std::string before = box.shell("sha256sum .local/share/stillgreen/ledger.db; stillgreen dump").out;
    EXPECT_THAT(box.must({"apply", "lanes.yaml"}), HasSubstr("Nothing to change"));
    EXPECT_EQ(box.shell("stillgreen lane export | stillgreen apply - --dry-run").status, 0);
    EXPECT_EQ(box.shell("sha256sum .local/share/stillgreen/ledger.db; stillgreen dump").out, before);
    EXPECT_EQ(box.ask({"lane", "export"}, {"/name", "/lanes/007/owner", "/lanes/007/tags/0"}),
              "data-team no on");
}

TEST_F(TeamFleet, AStrayCommaIsRefusedWithItsLine) {
    for (const char* text : {"# lanes\n,\n", "\n{lanes: {}},\n", "---\n'a', b\n"})
        EXPECT_EQ(box.ask({"apply", box.write("comma.yaml", text)}, {"/error/code", "/error/where/line"}),
                  "syntax 2")
            << text;
}

TEST_F(TeamFleet, ADryRunShowsTheDifferenceAndPruneRetiresOnlyItsOwn) {
    box.must({"lane", "add", "mine", "--every", "1d"});
    box.write("lanes.yaml", replaced(replaced(std::string(teamFile), "0 4", "0 5"), "  007", "  # 007"));
    const Finished dry = box.run({"apply", "lanes.yaml", "--dry-run"});
    EXPECT_EQ(dry.status, 1);
    EXPECT_THAT(dry.out, testing::AllOf(HasSubstr("cron: 0 4 * * * → 0 5 * * *"), HasSubstr("watched: 007")));
    EXPECT_EQ(box.ask({"apply", "lanes.yaml", "--prune"}, {"/changes/*/lane", "/changes/*/change"}),
              "report 007 changed retired");
    EXPECT_EQ(box.ask({"status"}, {"/lanes/*/id"}), "export report mine");
}

TEST_F(TeamFleet, ABadFileIsRefusedWithItsLineAndNothingIsStored) {
    const std::string before = box.must({"dump"});
    for (const auto& [lanes, line, words] : {
             std::tuple{"  a: {needs: [b]}\n  b: {needs: [a]}\n", "3", "a cycle"},
             {"  a: {}\n  b: {grase: 1h}\n", "4", "Did you mean \"grace\""},
             {"  a: {}\n  b: {needs: [exprot]}\n", "4", "Did you mean \"export\""},
             {"  a: {require: [rows is big]}\n", "3", "rows is big"},
             {"  a: {}\n  a: {}\n", "4", "twice"},
             {"  a: {grace:\u00a01h}\n", "3", "no-break space"},
             {"  export: {}\n", "3", "managed by \"data-team\""},
         }) {
        box.write("other.yaml", std::string("name: other\nlanes:\n") + lanes);
        const Finished refused = box.run({"apply", "other.yaml"});
        EXPECT_EQ(refused.status, 2) << lanes;
        EXPECT_THAT(refused.err,
                    testing::AllOf(HasSubstr(std::string("other.yaml:") + line), HasSubstr(words)));
    }
    EXPECT_THAT(box.run({"lane", "set", "export", "--needs", "report"}).err, HasSubstr("a cycle"));
    EXPECT_THAT(box.run({"lane", "pause", "--tag", "elt"}).err, HasSubstr("no lane"));
    EXPECT_EQ(box.must({"dump"}), before);
}

TEST_F(TeamFleet, TheVerdictIsThatOfTheSelection) {
    runThreeNights();
    EXPECT_EQ(askAtNoon({"status"}, {"/lanes/*/reason"}), "unmet stale_input new");
    EXPECT_EQ(askAtNoon({"status", "--problems"}, {"/lanes/*/id"}), "export report");
    EXPECT_EQ(askAtNoon({"status", "--lane", "rep*"}, {"/standing", "/lanes/*/reason"}),
              "attention stale_input");
    EXPECT_EQ(askAtNoon({"status", "--owner", "no"}, {"/standing", "/lanes/*/id"}), "unverified 007");
    box.must({"lane", "set", "--owner", "data", "--set-tag", "nightly"});
    EXPECT_EQ(box.ask({"status", "--tag", "nightly"}, {"/lanes/*/id"}), "export report");
}

TEST_F(TeamFleet, ShowGivesEachSettingsOriginTheNeighboursAndTheRuns) {
    runThreeNights();
    box.must({"lane", "set", "export", "--grace", "1h", "--at", "2026-07-26T00:00Z"});
    EXPECT_EQ(askAtNoon({"lane", "show", "export"},
                        {"/reason", "/settings/cron/by", "/settings/grace/origin", "/settings/early/origin",
                         "/neededBy/*/id", "/neededBy/*/reason", "/dueTimes/0", "/runs/*/run"}),
              "unmet data-team set default report stale_input 2026-07-28T02:00:00Z e27 e26 e25");
}

TEST_F(TeamFleet, RunsAreFilteredAndOutputIsThatOfTheRunAskedFor) {
    runThreeNights();
    EXPECT_EQ(box.ask({"runs", "--from", "2026-07-26T00:00Z", "--to", "2026-07-27T03:00Z"}, {"/runs/*/run"}),
              "e27 r26 e26");
    EXPECT_EQ(box.ask({"runs", "--host", "db1"}, {"/runs/*/metrics/rows"}), "7 1300 1200");
    EXPECT_THAT(box.must({"runs", "export"}),
                testing::MatchesRegex(".* failed a check .*rows=7\n.* succeeded .*rows=1300.*"));
    EXPECT_EQ(box.must({"runs", "--outcome", "failed"}), "There is no such run.\n");
    EXPECT_EQ(box.must({"output", "export"}), "loaded 7\n");
    EXPECT_EQ(box.must({"output", "export", "--run", "e25"}), "loaded 1200\n");
    EXPECT_EQ(box.ask({"output", "export", "--run", "e1"}, {"/error/code"}), "not_found");
}

TEST_F(TeamFleet, PagesOfRunsLeaveNoneOutThoughManyEndAtOneInstant) {
    std::string events;
    for (int run = 0; run < 23; ++run)
        events += fmt::format(
            R"({{"type":"run","lane":"{}","run":"n{}","endedAt":"2026-07-26T0{}:00Z","outcome":"success"}})"
            "\n",
            run % 2 == 0 ? "export" : "report", run, run / 9);
    box.must({"import", box.write("runs.jsonl", events)});
    std::vector<std::string> pages;
    for (std::string next = "2026-07-27T00:00:00Z_0"; next != "null" && pages.size() < 10;) {
        const std::string page = box.must({"runs", "--json", "--limit", "4", "--page", next});
        pages.push_back(pick(page, {"/runs/*/run"}));
        next = pick(page, {"/next"});
    }
    EXPECT_EQ(pages.size(), 6U);
    EXPECT_EQ(fmt::to_string(fmt::join(pages, " ")), box.ask({"runs"}, {"/runs/*/run"}));
}

TEST_F(TeamFleet, StatsCountWhatWasServedAndHowLongTheGreenWasFalse) {
    runThreeNights();
    const std::string week = box.must({"stats", "--json", "--tag", "etl", "--to", "2026-07-27T12:31Z"});
    EXPECT_EQ(pick(week, {"/lanes/0/due", "/lanes/0/served", "/lanes/0/latenessP50Seconds",
                          "/lanes/0/durationP50Seconds", "/lanes/0/durationP95Seconds", "/lanes/0/sparkline",
                          "/lanes/0/troubleSeconds", "/lanes/0/falseGreenSeconds", "/lanes/0/incidents"}),
              "3 2 60 1200 1800 ▃▅█ 36000 36000 1");
}

TEST_F(TeamFleet, TheGraphKeepsNamesAsText) {
    box.must({"lane", "add", "a\"]; <b>", "--needs", "report"});
    EXPECT_EQ(box.ask({"lane", "graph"}, {"/edges/*/from"}), "report export");
    EXPECT_THAT(box.must({"lane", "graph"}),
                testing::AllOf(HasSubstr("n2 -> n3"), HasSubstr(R"("a\"]; <b>)")));
    EXPECT_THAT(box.must({"lane", "graph", "--format", "mermaid"}),
                testing::AllOf(HasSubstr("n2 --> n3"), HasSubstr("a#34;#93;#59; #60;b#62;")));
}

TEST_F(TeamFleet, ARenamedLaneKeepsItsHistoryItsReadersAndItsPingUrl) {
    runThreeNights();
    box.environment["STILLGREEN_PING_KEY"] = "key";
    const harness::Served server(box);
    const auto urlOf = [&](const char* lane) {
        return box.ask({"lane", "list", "--urls", "--server", server.url(), "--lane", lane},
                       {"/lanes/0/pingUrl"});
    };
    const std::string url = urlOf("export");
    box.must({"lane", "rename", "export", "extract"});
    EXPECT_EQ(urlOf("extract"), url);
    EXPECT_EQ(askAtNoon({"status"}, {"/lanes/*/id", "/lanes/*/reason"}),
              "extract report 007 unmet stale_input new");
    EXPECT_EQ(
        box.shell(fmt::format("curl -fs '{}?rows=2000' '{}?rows=3000'", url, server.url("/ping/key/export")))
            .status,
        0);
    EXPECT_EQ(box.ask({"runs", "extract"}, {"/runs/*/metrics/rows"}), "3000 2000 7 1300 1200");
    EXPECT_THAT(
        box.shell("curl -fs " + server.url("/metrics")).out,
        testing::AllOf(HasSubstr(R"(stillgreen_lane_last_metric{lane="extract",name="rows"} 3000)"),
                       HasSubstr(R"(stillgreen_lane_info{lane="extract",owner="data",tags=",etl,"} 1)")));
}

TEST_F(TeamFleet, AListedHostIsNotRetiredInVain) {
    box.must({"lane", "set", "export", "--hosts", "db1", "--hosts", "db2"});
    EXPECT_THAT(box.run({"lane", "retire", "export", "--host", "db2"}).err,
                HasSubstr("lists \"db2\" among its hosts"));
}

TEST(FleetScale, AChainOfTenThousandIsJudgedToItsEndAndItsCycleRefused) {
    const Sandbox box;
    std::string file = "name: chain\nlanes:\n  l0: {}\n";
    std::string runs;
    for (int lane = 0; lane < 10'000; ++lane) {
        file += lane > 0 ? fmt::format("  l{}: {{needs: [l{}]}}\n", lane, lane - 1) : "";
        runs += fmt::format(R"({{"type":"run","lane":"l{}","endedAt":"{}","outcome":"{}"}})"
                            "\n",
                            lane, formatInstant(at("01:00") + lane * 1s), lane == 0 ? "failed" : "success");
    }
    box.must({"apply", box.write("chain.yaml", file), "--at", "2026-07-28T00:00Z"});
    box.must({"import", box.write("runs.jsonl", runs)});
    EXPECT_EQ(box.ask({"lane", "show", "l9999", "--as-of", "2026-07-28T12:00Z"}, {"/reason"}), "stale_input");
    EXPECT_EQ(box.ask({"incidents", "--as-of", "2026-07-28T12:00Z"}, {"/incidents/9999/causedBy"}), "l0");
    const Finished refused = box.run({"lane", "set", "l0", "--needs", "l9999"});
    EXPECT_THAT(refused.err, HasSubstr("a cycle"));
    EXPECT_LT(refused.err.size(), 1000U);
}

TEST(Metrics, AnEarlierValueDoesNotStandInForALastOneThatCannotBeRead) {
    const Sandbox box;
    box.must({"lane", "add", "job", "--require", "rows >= 1000"});
    box.run({"run", "job", "--", "sh", "-c", "printf 'rows=5000\\nrows=NaN\\n' >> $STILLGREEN_METRICS"});
    EXPECT_EQ(box.ask({"status"}, {"/lanes/0/reason"}), "unmet");
}

TEST(ZoneOffset, AttemptsForOneDueTimeRaiseNoSuspicion) {
    const Sandbox box;
    box.must({"lane", "add", "job", "--cron", "0 2 * * *", "--at", "2026-07-01T03:00Z"});
    for (const char* time : {"2026-07-01T04:00Z", "2026-07-01T04:01Z", "2026-07-01T04:02Z"})
        box.must({"report", "job", "success", "--at", time});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-01T05:00Z"}, {"/cautions/*/code"}), "");
}

TEST(ZoneOffset, IsSuspectedOfAJobThatTriesAgain) {
    const Sandbox box;
    box.must({"lane", "add", "job", "--cron", "0 2 * * *", "--at", "2026-07-01T03:00Z"});
    for (const char* time : {"2026-07-01T04:00Z", "2026-07-02T04:00Z", "2026-07-02T04:01Z"})
        box.must({"report", "job", "success", "--at", time});
    EXPECT_EQ(box.ask({"status", "--as-of", "2026-07-02T05:00Z"}, {"/cautions/*/code"}), "zone_offset");
}

TEST(RunMetrics, ComeFromAFlagTheJobsFileAndATablesColumns) {
    const Sandbox box;
    box.must({"report", "flag", "success", "--metric", "rows=120"});
    box.must({"run", "file", "--shell", "--",
              "echo rows=5 >> $STILLGREEN_METRICS; echo rows=6.5 >> $STILLGREEN_METRICS"});
    box.must({"import", box.write("runs.csv", "job,status,end,Rows\ntable,ok,2026-07-28T08:00Z,42\n")});
    EXPECT_EQ(box.ask({"runs"}, {"/runs/*/lane", "/runs/*/metrics/rows"}), "file flag table 6.5 120 42");
    EXPECT_EQ(box.run({"report", "flag", "success", "--metric", "rows=many"}).status, 2);
}

TEST(RunKeywords, JudgeOutputButNeverOverruleAFailure) {
    Sandbox box;
    box.environment["STILLGREEN_PING_KEY"] = "key";
    box.must({"lane", "add", "job", "--success-keyword", "DONE", "--failure-keyword", "ERROR"});
    const harness::Served server(box);
    for (const auto& [path, body, reason] : {std::tuple{"", "DONE", "succeeded"},
                                             {"", "ERROR, but DONE", "unmet"},
                                             {"", "nothing", "unmet"},
                                             {"/0", "ERROR", "unmet"},
                                             {"/fail", "DONE", "failed"}}) {
        box.shell(fmt::format("curl -fs -d '{}' {}{}", body, server.url("/ping/key/job"), path));
        EXPECT_EQ(box.ask({"status"}, {"/lanes/0/reason"}), reason) << path << ' ' << body;
    }
}

TEST(UnusualRuns, AreCautionedOnlyAgainstALongAndSteadyHistory) {
    const auto cautionsAfter = [](const std::vector<int>& rows) {
        std::string events = R"({"type":"lane","id":"a","at":"2026-07-28T00:00Z","every":"1d"})"
                             "\n";
        for (int minute = 1; const int count : rows)
            events += fmt::format(
                R"({{"type":"run","lane":"a","endedAt":"{}","outcome":"success","metrics":{{"rows":{}}}}})"
                "\n",
                formatInstant(at("01:00") + minute++ * 1min), count);
        const Sandbox box;
        box.must({"import", box.write("runs.jsonl", events)});
        return box.ask({"status", "--as-of", "2026-07-28T12:00Z"}, {"/standing", "/cautions/*/code"});
    };
    EXPECT_EQ(cautionsAfter({100, 104, 98, 101, 97, 103, 99, 102, 100, 3}), "healthy unusual");
    EXPECT_THAT(cautionsAfter({100, 104, 98, 101, 97, 103, 99, 102, 100, 120}), Not(HasSubstr("unusual")));
    EXPECT_THAT(cautionsAfter({100, 104, 98, 3}), Not(HasSubstr("unusual")));
    EXPECT_THAT(cautionsAfter({10, 900, 45, 400, 7, 1500, 220, 60, 700, 3}), Not(HasSubstr("unusual")));
}

TEST_F(TeamFleet, TheSchemaInTheManualAcceptsAnExportAndRefusesAMistypedKey) {
    const std::string schema = box.must({"lane", "export", "--schema"});
    EXPECT_EQ(schema, orRefuse(readBytes(harness::sourcePath("docs/lanes.schema.json")))) << "Run ./dev docs";
    box.write("schema.json", schema);
    box.must({"lane", "set", "export", "--maintenance", "0 1 * * WED for 4h", "--hosts", "each", "--grace",
              "1h30m"});
    const auto isValid = [&](const std::string& file) {
        return box.shell("/usr/bin/jsonschema schema.json --instance " + box.write("lanes.json", file))
                   .status == 0;
    };
    const std::string exported = box.must({"lane", "export", "--json"});
    EXPECT_TRUE(isValid(exported));
    EXPECT_FALSE(isValid(replaced(exported, "grace", "grase")));
}

} // namespace
} // namespace stillgreen
