#include "tests/support/polled_box.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct PingRules : Serve {
    void SetUp() override { start(); }

    /// The lane's reason, and whether it is running.
    std::string after(const std::string& action, const std::string& options = {}) const {
        EXPECT_EQ(curl("/ping/key/job" + action, options), "200 OK") << action;
        return lane();
    }

    std::string reasonIn(Duration ahead) const {
        return box.ask({"status", "--as-of", formatInstant(clockNow() + ahead)}, {"/lanes/0/reason"});
    }

    void addStart(Duration age) const {
        box.must(
            {"import", box.write("start.jsonl",
                                 fmt::format(R"({{"type":"run","lane":"job","via":"ping","startedAt":"{}"}})",
                                             ago(age)))});
    }
};

TEST_F(PingRules, OnlyAPostCountsFromTheMomentThatTheLaneSaysSo) {
    box.must({"lane", "add", "job", "--every", "1d"});
    EXPECT_EQ(after("/fail", "-X DELETE"), "failed false");
    box.must({"lane", "set", "job", "--post-only"});
    for (const char* options : {"", "-X PUT"})
        EXPECT_EQ(after("", options), "failed false");
    EXPECT_EQ(after("/start"), "failed false");
    EXPECT_EQ(after("", "-X POST"), "succeeded false");
    EXPECT_EQ(after("/fail"), "failed false");
    box.must({"lane", "set", "job", "--unset", "postOnly"});
    EXPECT_EQ(after(""), "succeeded false");
}

TEST_F(PingRules, KeywordsDecideUnderAFilterButOverruleNoFailure) {
    box.must({"lane", "add", "job", "--every", "1d", "--ping-filter", "ignore", "--start-keyword", "GO",
              "--success-keyword", "DONE", "--failure-keyword", "BAD"});
    EXPECT_EQ(after("", "-d nothing"), "new false");
    EXPECT_EQ(after("/start"), "new false");
    EXPECT_EQ(after("", "-d GO"), "new true");
    EXPECT_EQ(after("/log", "-d 'GO DONE'"), "succeeded false");
    EXPECT_EQ(after("/0", "-d 'DONE BAD'"), "failed false");
    EXPECT_EQ(after("", "-d DONE"), "succeeded false");
    EXPECT_EQ(after("/3", "-d DONE"), "failed false");
    EXPECT_EQ(after("", "-d DONE"), "succeeded false");
    box.must({"lane", "set", "job", "--ping-filter", "fail"});
    EXPECT_EQ(after("/0", "-d nothing"), "failed false");
}

TEST_F(PingRules, AWebPageMayPingAndItsPreflightIsNoPing) {
    box.must({"lane", "add", "job"});
    const std::string fromPage = "-D headers -H 'Origin: https://page.example' ";
    EXPECT_EQ(curl("/ping/key/job", fromPage + "-X OPTIONS -H 'Access-Control-Request-Method: POST'"),
              "204 ");
    EXPECT_THAT(box.read("headers"), HasSubstr("Access-Control-Allow-Headers: *"));
    EXPECT_EQ(lane(), "new false");
    EXPECT_EQ(after("", fromPage), "succeeded false");
    EXPECT_THAT(box.read("headers"), HasSubstr("Access-Control-Allow-Origin: *"));
}

TEST_F(PingRules, ACreatedLaneIsOwedDailyWithAnHourOfGrace) {
    EXPECT_EQ(curl("/ping/key/job?create=1"), "201 Created");
    EXPECT_EQ(reasonIn(24h + 50min), "succeeded");
    EXPECT_EQ(reasonIn(25h), "missed");
    EXPECT_EQ(box.ask({"dump"}, {"/events/0/hosts", "/events/0/system"}), "any healthchecks");
}

TEST_F(PingRules, ACreatedLaneIsExportedWithItsSchedule) {
    curl("/ping/key/job?create=1");
    box.must({"lane", "set", "job", "--owner", "ana"});
    const std::string file = box.write("lanes.yaml", box.must({"lane", "export"}));
    EXPECT_EQ(box.run({"apply", file, "--dry-run"}).status, 0);
    box.must({"apply", file, "--db", "other.db"});
    EXPECT_EQ(box.ask({"lane", "export", "--db", "other.db"},
                      {"/lanes/job/every", "/lanes/job/grace", "/lanes/job/owner"}),
              "1d 1h ana");
}

TEST_F(PingRules, AStartReplacesTheLastOnACreatedLane) {
    curl("/ping/key/job/log?create=1");
    for (const Duration age : {30min, 20min, 19min})
        addStart(age);
    EXPECT_EQ(after("/start"), "new true");
    EXPECT_EQ(after(""), "succeeded false");
    EXPECT_EQ(reasonIn(3h), "succeeded");
    EXPECT_EQ(box.ask({"runs"}, {"/runs/*/outcome"}), "success skipped skipped skipped");
}

TEST_F(PingRules, AStartReplacesNoneOnAnyOtherLane) {
    box.must({"lane", "add", "job", "--every", "1d"});
    addStart(30min);
    after("/start");
    EXPECT_EQ(after(""), "succeeded true");
    EXPECT_EQ(reasonIn(3h), "hung");
}

TEST_F(PingRules, AHungRunIsTroubleUntilAGoodPingAndNotUntilANewStart) {
    curl("/ping/key/job/log?create=1");
    box.must({"report", "job", "success", "--at", ago(5h)});
    addStart(3h);
    EXPECT_EQ(lane(), "hung true");
    EXPECT_EQ(after("/start"), "failed true");
    EXPECT_EQ(after(""), "succeeded false");
}

TEST_F(PingRules, ASuccessIsNotTakenForTheEndOfAStartFromDaysAgo) {
    curl("/ping/key/job/log?create=1");
    addStart(72h);
    EXPECT_EQ(after(""), "succeeded false");
}

TEST_F(PingRules, AFailureThatEndsLastDecidesThoughItsRunBeganFirst) {
    curl("/ping/key/job/log?create=1");
    const std::string first = "?rid=" + harness::runIdOf(1, 1);
    const std::string second = "?rid=" + harness::runIdOf(1, 2);
    after("/start" + first);
    after("/start" + second);
    EXPECT_EQ(after(second), "succeeded true");
    EXPECT_EQ(after("/fail" + first), "failed false");
    EXPECT_EQ(after(""), "succeeded false");
    addStart(72h);
    EXPECT_EQ(after("/fail"), "failed false");
}

} // namespace
} // namespace stillgreen
