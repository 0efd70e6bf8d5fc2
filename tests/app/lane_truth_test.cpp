#include "tests/support/sandbox.h"

#include <fmt/core.h>

// Each of these was once a way to be told green, or missed, against the evidence.
namespace stillgreen {
namespace {

/// A ledger with the lane `job`, which is due at 02:00 each day from the first of June.
struct Truth : testing::Test {
    Sandbox box;

    static std::string time(const std::string& dayAndTime) { return "2026-06-" + dayAndTime + 'Z'; }

    void given(const std::string& lines) const {
        const Finished imported = box.run({"import", "-"}, lines);
        ASSERT_EQ(imported.status, 0) << imported.err;
    }

    void declare(const std::string& more = {}) const {
        given(R"({"type":"lane","id":"job","at":"2026-06-01T00:00Z","cron":"0 2 * * *")" + more + '}');
    }

    void ran(const std::string& end, const std::string& outcome, const std::string& more = {}) const {
        given(fmt::format(R"({{"type":"run","lane":"job","run":"{0}","endedAt":"{0}","outcome":"{1}"{2}}})",
                          time(end), outcome, more));
    }

    /// Declares a lane whose runs must report some rows.
    void declareCounting(const std::string& lane, const std::string& settings) const {
        given(
            fmt::format(R"({{"type":"lane","id":"{}","at":"2026-06-01T00:00Z","require":["rows >= 1"],{}}})",
                        lane, settings));
    }

    /// Reports two successes with the same end, of which run 1 or run 2 has no rows.
    void ranTwice(const std::string& lane, const std::string& end, int emptyRun) const {
        for (const int run : {1, 2})
            given(fmt::format(R"({{"type":"run","lane":"{}","run":"{}","endedAt":"{}",)"
                              R"("outcome":"success","metrics":{{"rows":{}}}}})",
                              lane, run, time(end), run == emptyRun ? 0 : 5));
    }

    std::string statusAt(const std::string& when,
                         const Sandbox::Arguments& pointers = {"/lanes/0/reason"}) const {
        return box.ask({"status", "--as-of", time(when)}, pointers);
    }
};

TEST_F(Truth, AHungLaneShowsNoOlderOutputAndStopsRunningOnceWrittenOff) {
    declare();
    ran("01T02:05", "success", R"(,"output":"all well")");
    given(R"({"type":"run","lane":"job","run":"stuck","startedAt":"2026-06-02T02:00Z"})");
    EXPECT_EQ(statusAt("02T04:00", {"/lanes/0/reason", "/lanes/0/running"}), "hung true");
    const std::string explain =
        R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"explain_lane","arguments":{"lane":"job"}}})";
    EXPECT_EQ(pick(box.run({"mcp", "--as-of", time("02T04:00")}, explain).out,
                   {"/result/structuredContent/output"}),
              "null");
    ran("03T02:05", "success");
    EXPECT_EQ(statusAt("03T04:00", {"/lanes/0/reason", "/lanes/0/running"}), "succeeded false");
}

TEST_F(Truth, AHostsLaterRunDoesNotEraseAMissFromBeforeAChangeOfSchedule) {
    given(R"({"type":"lane","id":"job","at":"2026-06-01T00:00Z","cron":"0 1,3 * * *","hosts":"each"})");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T03:30Z","every":"1h","hosts":["new"]})");
    ran("01T01:05", "success", R"(,"host":"old")");
    ran("01T12:00", "success", R"(,"host":"new")");
    box.write("all.jsonl", box.must({"dump"}));
    EXPECT_EQ(box.ask({"status", box.path("all.jsonl"), "--as-of", time("01T03:40")}, {"/lanes/0/reason"}),
              "missed");
    EXPECT_EQ(statusAt("01T03:40", {"/lanes/0/reason"}), "missed");
}

TEST_F(Truth, HavingVanishedOnceDoesNotEraseAMissFromBeforeAChangeOfSchedule) {
    declare();
    given(R"({"type":"gone","lane":"job","at":"2026-06-01T00:10Z"})");
    given(R"({"type":"seen","lane":"job","at":"2026-06-01T00:20Z"})");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T04:00Z","cron":"0 12 * * *"})");
    given(R"({"type":"seen","lane":"job","at":"2026-06-01T04:00Z"})");
    EXPECT_EQ(statusAt("01T05:00"), "missed");
    box.must({"export", "--from", time("01T04:30"), "--as-of", time("01T05:00"), "-o", "shared.json"});
    EXPECT_EQ(box.ask({"status", "shared.json"}, {"/lanes/0/reason"}), "missed");
}

TEST_F(Truth, AMissOfAnAnnouncedDueTimeOutlastsAChangeOfScheduleInAnExportToo) {
    declare();
    ran("01T02:05", "success");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T03:00Z","gaps":["unknown_schedule"]})");
    given(R"({"type":"due","lane":"job","at":"2026-06-01T03:00Z","dueAt":"2026-06-01T04:00Z"})");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T05:00Z","cron":"0 12 * * *"})");
    given(R"({"type":"due","lane":"job","at":"2026-06-01T05:00Z","dueAt":"2026-06-01T12:00Z"})");
    EXPECT_EQ(statusAt("01T06:00"), "missed");
    box.must({"export", "--from", time("01T05:30"), "--as-of", time("01T06:00"), "-o", "shared.json"});
    EXPECT_EQ(box.ask({"status", "shared.json"}, {"/lanes/0/reason"}), "missed");
}

TEST_F(Truth, RetiringTheOnlyHostDoesNotMendAFailureThatNamesNoHost) {
    declare(R"(,"hosts":"each")");
    ran("01T02:05", "failed");
    ran("01T02:06", "success", R"(,"host":"a")");
    given(R"({"type":"retire","lane":"job","host":"a","at":"2026-06-01T03:00Z"})");
    EXPECT_EQ(statusAt("01T02:30"), "failed");
    EXPECT_EQ(statusAt("01T03:30"), "failed");
}

TEST_F(Truth, AnotherHostsScheduledRunDoesNotHideThatOneHostRanOnlyByHand) {
    declare(R"(,"hosts":"each")");
    ran("01T02:06", "success", R"(,"host":"b")");
    ran("01T02:05", "success", R"(,"host":"a","manual":true)");
    EXPECT_THAT(statusAt("01T03:00", {"/cautions/*/code"}), HasSubstr("ran_by_hand"));
    ran("02T02:05", "success", R"(,"host":"a")");
    ran("02T02:06", "success", R"(,"host":"b","manual":true)");
    EXPECT_THAT(statusAt("02T03:00", {"/cautions/*/code"}), HasSubstr("ran_by_hand"));
}

TEST_F(Truth, OfTwoSuccessesAtTheSameInstantTheOneThatFallsShortDecides) {
    int lanes = 0;
    for (const char* schedule : {R"("cron":"0 2 * * *")", R"("dueAt":"2026-06-01T02:00Z")"}) {
        for (const int emptyRun : {1, 2}) {
            const std::string lane = fmt::format("job-{}", ++lanes);
            declareCounting(lane, schedule);
            ranTwice(lane, "01T02:05", emptyRun);
        }
    }
    EXPECT_EQ(statusAt("01T03:00", {"/lanes/*/reason"}), "unmet unmet unmet unmet");
}

TEST_F(Truth, OfTwoSuccessesAtTheSameInstantTheOneThatFallsShortCountsTowardsAnIncident) {
    for (const int emptyRun : {1, 2}) {
        const std::string lane = fmt::format("job-{}", emptyRun);
        declareCounting(lane, R"("cron":"0 2 * * *","alertAfter":2)");
        ranTwice(lane, "01T02:05", emptyRun);
        box.must({"report", lane, "failed", "--at", time("02T02:05")});
        EXPECT_EQ(box.ask({"incidents", "--lane", lane, "--as-of", time("02T03:00")}, {"/incidents/*/lane"}),
                  lane);
    }
}

TEST_F(Truth, AChangeOfScheduleDoesNotMendARunWhoseEndWasLost) {
    declare(R"(,"maxRuntime":"20m")");
    ran("01T02:05", "success");
    given(R"({"type":"run","lane":"job","run":"lost","startedAt":"2026-06-01T04:00Z"})");
    given(R"({"type":"outage","at":"2026-06-01T04:05Z","until":"2026-06-01T04:10Z","lost":true})");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T04:30Z","cron":"0 12 * * *"})");
    EXPECT_EQ(statusAt("01T04:25"), "unobserved");
    EXPECT_EQ(statusAt("01T04:35", {"/lanes/0/reason", "/lanes/0/detail"}),
              "missed has finished no run since its schedule changed · running since 04:00");
}

TEST_F(Truth, ALaneWhoseOnlyRunsEndWasLostIsNotSaidNeverToHaveReported) {
    declare(R"(,"maxRuntime":"20m")");
    given(R"({"type":"run","lane":"job","run":"lost","startedAt":"2026-06-01T01:00Z"})");
    given(R"({"type":"outage","at":"2026-06-01T01:05Z","until":"2026-06-01T01:10Z","lost":true})");
    given(R"({"type":"lane","id":"job","at":"2026-06-01T01:30Z","cron":"0 12 * * *"})");
    EXPECT_EQ(statusAt("01T01:35", {"/lanes/0/reason", "/lanes/0/detail"}),
              "missed has finished no run since its schedule changed · running since 01:00");
}

TEST_F(Truth, AHealthyHeadlineCountsThePausedLanesAndTheirFailures) {
    declare();
    ran("01T02:05", "success");
    for (const auto& [lane, outcome] : {std::pair{"broken", "failed"}, {"resting", "success"}}) {
        box.must({"report", lane, outcome, "--at", time("01T03:00")});
        box.must({"lane", "pause", lane, "--at", time("01T04:00")});
    }
    EXPECT_EQ(statusAt("01T05:00", {"/headline"}),
              "The 1 due lane is healthy; 2 are paused, 1 after a failure");
}

TEST_F(Truth, ARetiredLaneThatRunsIsMentionedAndOwesNothingForItsRetirement) {
    declare();
    ran("01T02:05", "success");
    box.must({"lane", "retire", "job", "--at", time("01T12:00")});
    EXPECT_THAT(statusAt("02T00:00", {"/cautions/*/code"}), Not(HasSubstr("retired")));
    box.must({"lane", "add", "job", "--cron", "0 2 * * *", "--tz", "UTC", "--at", time("05T12:00")});
    EXPECT_EQ(statusAt("06T02:09"), "succeeded");
    EXPECT_EQ(statusAt("06T02:10"), "missed");
    ran("02T02:05", "failed");
    EXPECT_THAT(statusAt("03T00:00", {"/cautions/*/message"}),
                HasSubstr("job is retired, but still runs: failed at 2 Jun 02:05"));
}

TEST_F(Truth, OfARetiredLanesRunsThatBeganTogetherTheOpenOneIsMentioned) {
    declare();
    box.must({"lane", "retire", "job", "--at", time("01T01:00")});
    given(R"({"type":"run","lane":"job","run":"0","startedAt":"2026-06-01T02:00Z"})");
    ran("01T02:05", "success", R"(,"startedAt":"2026-06-01T02:00Z")");
    EXPECT_THAT(statusAt("01T03:00", {"/cautions/*/message"}), HasSubstr("still runs: started at 02:00"));
}

TEST_F(Truth, SkippingStopsBeingNormalAfterAWeekAndAnExportSaysSoToo) {
    declare(R"(,"maySkip":true)");
    for (int day = 2; day <= 9; ++day)
        ran(fmt::format("{:02}T02:00", day), "skipped");
    const auto exported = [&](const std::string& when) {
        return pick(box.run({"status", "-", "--json"}, box.must({"export", "--as-of", time(when)})).out,
                    {"/lanes/0/state"});
    };
    ran("01T02:00", "skipped");
    EXPECT_EQ(statusAt("08T00:00"), "new");
    EXPECT_EQ(statusAt("08T00:01") + ' ' + exported("08T00:01"), "keeps_skipping attention");

    ran("01T02:05", "success");
    EXPECT_EQ(statusAt("08T02:05", {"/lanes/0/reason", "/holdsUntil"}), "succeeded 2026-06-08T02:05:00.001Z");
    EXPECT_EQ(statusAt("08T02:06") + ' ' + exported("08T02:06"), "keeps_skipping attention");
}

TEST_F(Truth, SettingOneThingKeepsTheRestAndAddingSaysWhatItDropped) {
    declare();
    ran("01T02:05", "success");
    box.must({"lane", "set", "job", "--grace", "1h", "--at", time("01T12:00")});
    given(R"({"type":"lane","id":"job","at":"2026-06-01T13:00Z","cron":"0 2 * * *","label":"Again"})");
    EXPECT_EQ(statusAt("02T02:59") + ' ' + statusAt("02T03:00"), "succeeded missed");
    box.must({"lane", "set", "job", "--unset", "grace", "--at", time("02T02:30")});
    EXPECT_EQ(statusAt("02T02:29") + ' ' + statusAt("02T02:30"), "succeeded missed");
    EXPECT_EQ(box.ask({"lane", "set", "job", "--grace", "2h", "--at", time("01T12:00")}, {"/error/code"}),
              "ambiguous_tie");
    EXPECT_EQ(box.ask({"lane", "set", "jbo", "--grace", "2h"}, {"/error/code"}), "unknown_lane");

    box.must({"lane", "set", "job", "--every", "1h", "--at", time("03T00:00")});
    EXPECT_THAT(box.run({"lane", "add", "job", "--grace", "1h", "--at", time("04T00:00")}).err,
                HasSubstr("dropped every and label"));
    EXPECT_THAT(statusAt("04T00:00", {"/cautions/*/code"}), HasSubstr("no_schedule"));
}

TEST_F(Truth, AnImportUndoesNothingThatAPersonDid) {
    const auto import = [&](const std::string& when, const std::string& cron, bool suspended) {
        box.write(
            "jobs.json",
            fmt::format(
                R"({{"apiVersion":"batch/v1","kind":"CronJob","metadata":{{"name":"job","namespace":"n"}},"spec":{{"schedule":"{}","timeZone":"UTC","suspend":{}}}}})",
                cron, suspended));
        box.must({"import", "jobs.json", "--at", time(when)});
    };
    const auto listed = [&](const std::string& when, const Sandbox::Arguments& pointers) {
        return box.ask({"lane", "list", "--as-of", time(when)}, pointers);
    };
    box.must({"lane", "add", "n/job", "--min-runtime", "10m", "--at", time("01T00:00")});
    import("01T01:00", "0 2 * * *", true);
    box.must({"lane", "set", "n/job", "--grace", "3h", "--at", time("01T01:30")});
    box.must({"lane", "pause", "n/job", "--until", time("05T00:00"), "--at", time("01T01:30")});
    import("02T01:00", "0 4 * * *", false);
    EXPECT_EQ(
        listed("02T01:00", {"/lanes/0/cron", "/lanes/0/minRuntime", "/lanes/0/grace", "/lanes/0/reason"}),
        "0 4 * * * 10m 3h paused");
    EXPECT_EQ(listed("05T00:00", {"/lanes/0/reason"}), "new");

    box.must({"lane", "retire", "n/job", "--at", time("06T00:00")});
    import("07T00:00", "0 5 * * *", false);
    EXPECT_EQ(listed("08T00:00", {"/lanes"}), "[]");
}

TEST_F(Truth, OneHostsSuccessMendsNoOtherUnlessAnyHostWillDo) {
    declare();
    ran("01T02:01", "failed", R"(,"host":"a")");
    for (const char* minute : {"02", "03", "04", "05"})
        ran(fmt::format("01T02:{}", minute), "success", fmt::format(R"(,"host":"h{}")", minute));
    EXPECT_EQ(statusAt("01T03:00", {"/lanes/0/detail"}), "failed at 02:01 on 1 of 5 hosts: a · due 02:00");
    EXPECT_THAT(statusAt("01T03:00", {"/cautions/*/message"}), HasSubstr("lane set job --hosts any"));
    box.must({"lane", "set", "job", "--hosts", "any", "--at", time("01T04:00")});
    box.must({"lane", "set", "job", "--unset", "hosts", "--at", time("01T05:00")});
    ran("01T06:00", "success", R"(,"host":"laptop","manual":true)");
    EXPECT_EQ(statusAt("01T04:00") + ' ' + statusAt("01T05:00") + ' ' + statusAt("01T06:00"),
              "succeeded failed succeeded");
}

TEST_F(Truth, AJobIsNotBlamedForTheServersOutage) {
    declare();
    ran("01T02:05", "success", R"(,"via":"ping")");
    given(R"({"type":"outage","at":"2026-06-02T01:00Z","until":"2026-06-02T04:00Z"})");
    EXPECT_EQ(statusAt("02T12:00", {"/lanes/0/reason", "/lanes/0/detail"}),
              "unobserved due 02:00, while the server was down");
    EXPECT_EQ(statusAt("03T02:10", {"/lanes/0/reason", "/lanes/0/dueAt"}), "missed 2026-06-03T02:00:00Z");
    given(R"({"type":"run","lane":"job","run":"r","startedAt":"2026-06-02T00:30Z","via":"ping"})");
    EXPECT_EQ(statusAt("02T01:29") + ' ' + statusAt("02T01:30"), "succeeded unobserved");
}

TEST_F(Truth, AJobIsNotBlamedForASpanThatTheLedgerLost) {
    declare();
    ran("01T02:05", "success");
    given(R"({"type":"outage","at":"2026-06-02T01:00Z","until":"2026-06-02T04:00Z"})");
    EXPECT_EQ(statusAt("02T12:00"), "missed");
    given(R"({"type":"outage","at":"2026-06-02T01:00Z","until":"2026-06-02T04:00Z","lost":true})");
    EXPECT_EQ(statusAt("02T12:00", {"/lanes/0/reason", "/lanes/0/detail"}),
              "unobserved its last report may have been lost when the ledger was restored");
    EXPECT_EQ(statusAt("03T02:10"), "missed");
}

TEST_F(Truth, ASuccessDoesNotExpireBecauseTheNextWasLost) {
    given(R"({"type":"lane","id":"job","at":"2026-06-01T00:00Z","validFor":"1d"})");
    ran("01T02:00", "success");
    given(R"({"type":"outage","at":"2026-06-02T01:00Z","until":"2026-06-02T04:00Z","lost":true})");
    EXPECT_EQ(statusAt("02T02:00") + ' ' + statusAt("03T04:00") + ' ' + statusAt("03T04:01"),
              "succeeded unobserved expired");
}

TEST_F(Truth, ALaneThatWasInTroubleInALostSpanIsUnobservedUntilARunFinishes) {
    declare();
    ran("01T02:05", "success");
    given(R"({"type":"lost","lane":"job","at":"2026-06-01T03:00Z","until":"2026-06-01T09:00Z"})");
    ran("01T08:00", "success");
    ran("01T10:00", "skipped");
    ran("01T11:00", "success");
    EXPECT_EQ(statusAt("01T02:59") + ' ' + statusAt("01T03:00") + ' ' + statusAt("01T10:30") + ' ' +
                  statusAt("01T11:00"),
              "succeeded unobserved unobserved succeeded");
}

TEST(Export, AFailureIsValidUntilItsLaneIsNextDueAndABadLinkIsLeftOut) {
    const Sandbox box;
    box.write("events.jsonl",
              R"({"type":"lane","id":"a","at":"2026-07-27T12:00Z","cron":"0 2 * * *","validFor":"30d"}
{"type":"run","lane":"a","endedAt":"2026-07-28T02:05Z","outcome":"failed","url":"https://bad host:port/1"})");
    const std::string exported = box.must({"export", "events.jsonl", "--as-of", "2026-07-28T09:00Z"});
    EXPECT_EQ(pick(exported, {"/records/1/validUntil"}), "2026-07-29T02:00:00Z");
    EXPECT_THAT(pick(exported, {"/records/1/sources/0/url"}), testing::StartsWith("urn:"));
}

} // namespace
} // namespace stillgreen
