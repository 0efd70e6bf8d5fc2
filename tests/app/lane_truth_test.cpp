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

} // namespace
} // namespace stillgreen
