#include "app/notify/settings.h"
#include "core/base/text.h"
#include "evals/harness/served.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

struct Pages : testing::Test {
    Sandbox box;
    std::optional<harness::Served> server;

    void SetUp() override {
        box.environment["STILLGREEN_TOKEN"] = "t0ken";
        box.configure("linkKey: key\npublic: {tags: [shown]}");
        box.must({"lane", "add", "site", "--every", "1d", "--tag", "shown", "--label", "<script>Site"});
        for (const char* lane : {"site", "payroll"})
            box.run({"run", lane, "--", "sh", "-c", "echo '<b>inner detail'; false"});
        server.emplace(box);
    }

    /// The body, and then the status.
    std::string visit(const std::string& path, const std::string& options = {}) const {
        return box.shell(fmt::format("curl -s -w '%{{http_code}}' {} '{}'", options, server->url(path))).out;
    }

    static std::string pass(const char* lane, Instant sent = clockNow()) {
        return notify::Links("", "key").passFor(lane, sent);
    }
    std::string acknowledgers() const { return box.ask({"incidents"}, {"/incidents/*/acknowledgedBy"}); }
};

using testing::AllOf;
using testing::EndsWith;

TEST_F(Pages, NeedTheTokenAndShowUsersTextAsText) {
    // The sign-in form repeats the path that was asked for, and is otherwise the same for a lane that exists.
    const std::string ofPayroll = visit("/lanes/payroll");
    EXPECT_EQ(fmt::to_string(fmt::join(split(ofPayroll, "payroll"), "none")), visit("/lanes/none"));
    for (const char* path : {"/", "/badge.svg", "/lanes/none", "/badges/lanes/payroll.svg", "/tags/other"})
        EXPECT_THAT(visit(path), AllOf(EndsWith("401"), Not(HasSubstr("payroll")))) << path;
    EXPECT_THAT(visit("/", "-u any:t0ken"),
                AllOf(EndsWith("200"), HasSubstr("payroll"), HasSubstr("&#60;script&#62;Site"),
                      Not(HasSubstr("<script>Site"))));
    EXPECT_THAT(visit("/lanes/payroll", "--oauth2-bearer t0ken"), HasSubstr("&#60;b&#62;inner detail"));
    EXPECT_THAT(visit("/badge.svg", "-u any:t0ken"), AllOf(HasSubstr("<svg"), HasSubstr("attention")));
}

TEST_F(Pages, ABadgeIsNotGreenOverAPausedFailureAndTheHistoryHasItsError) {
    constexpr auto goodColour = "#17753a";
    box.must({"report", "payroll", "success"});
    box.must({"lane", "pause", "site"});
    EXPECT_THAT(visit("/badges/lanes/payroll.svg", "-u any:t0ken"), HasSubstr(goodColour));
    EXPECT_THAT(visit("/badge.svg", "-u any:t0ken"), AllOf(HasSubstr("<svg"), Not(HasSubstr(goodColour))));
    EXPECT_THAT(visit("/incidents", "-u any:t0ken"), HasSubstr("inner detail"));
}

TEST_F(Pages, APublicTagShowsStatesAndNoOutput) {
    for (const char* path :
         {"/tags/shown", "/lanes/site", "/badges/tags/shown.svg", "/badges/lanes/site.svg"})
        EXPECT_THAT(visit(path),
                    AllOf(EndsWith("200"), Not(HasSubstr("inner detail")), Not(HasSubstr("payroll")),
                          Not(HasSubstr("<form")), Not(HasSubstr("<script>Site"))))
            << path;
    EXPECT_THAT(visit("/lanes/site/ack", "-d by=x"), EndsWith("401"));
}

TEST_F(Pages, ALinkOpensOneLaneUntilItExpiresAndOnlyAPostAcknowledges) {
    EXPECT_THAT(visit("/lanes/payroll?pass=" + pass("payroll")),
                AllOf(HasSubstr("inner detail"), HasSubstr("<form")));
    EXPECT_THAT(visit("/lanes/payroll/ack?by=scanner&pass=" + pass("payroll")), EndsWith("405"));
    for (const std::string& wrong :
         {pass("site"), pass("payroll", clockNow() - 74h), std::string("999999999-")}) {
        EXPECT_THAT(visit("/lanes/payroll?pass=" + wrong), EndsWith("401"));
        EXPECT_THAT(visit("/lanes/payroll/ack", "-d pass=" + wrong), EndsWith("401"));
    }
    // A browser sends a saved password with another site's form too.
    EXPECT_THAT(visit("/lanes/payroll/ack", "-u any:t0ken -H 'Origin: http://other.invalid' -d by=x"),
                EndsWith("403"));
    EXPECT_EQ(acknowledgers(), "null null");
    EXPECT_THAT(visit("/lanes/payroll/ack", "-L -d by=K%C3%BCm+O -d pass=" + pass("payroll")),
                AllOf(EndsWith("200"), HasSubstr("Küm O")));
    EXPECT_THAT(visit("/lanes/site/ack", "--oauth2-bearer t0ken -d by=bot"), EndsWith("303"));
    EXPECT_EQ(acknowledgers(), "bot Küm O");
}

TEST_F(Pages, StaySmallHoweverManyLanesFailAndHoweverMuchTheyWrite) {
    std::string output;
    for (int line = 0; line < 2000; ++line)
        output += R"(\u001b[31m<\u001b[32m&\u001b[0m\n)";
    std::string events;
    for (int lane = 0; lane < 400; ++lane) {
        const std::string id = fmt::format("{:x>100}", lane);
        events += fmt::format(
            R"({{"type":"lane","id":"{0}","label":"{1:<>300}","tags":["t{0}"]}})"
            "\n"
            R"({{"type":"run","lane":"{0}","endedAt":"{2}","outcome":"failed","summary":"{1:<>500}","output":"{3}"}})"
            "\n"
            R"({{"type":"note","lane":"{0}","at":"{2}","note":"{1:<>900}"}})"
            "\n",
            id, lane, formatInstant(clockNow() - 1h), lane == 0 ? output : "");
    }
    box.must({"import", box.write("many.jsonl", events)});
    for (const std::string& path : std::vector<std::string>{"/", "/?q=is:problem", "/incidents", "/handover",
                                                            fmt::format("/lanes/{:x>100}", 0)}) {
        const std::string page = visit(path, "--oauth2-bearer t0ken");
        EXPECT_TRUE(page.ends_with("200")) << path;
        EXPECT_LT(page.size(), 100'000) << path;
    }
}

TEST_F(Pages, StatusAsksAServerAndIsNeverGreenWithoutItsAnswer) {
    Sandbox laptop;
    const Sandbox::Arguments status{"status", "--server", server->url()};
    EXPECT_EQ(laptop.run(status).status, 2);
    laptop.environment["STILLGREEN_TOKEN"] = "t0ken";
    EXPECT_EQ(laptop.run(status).status, 1);
    EXPECT_EQ(laptop.ask(status, {"/lanes/*/id"}), box.ask({"status"}, {"/lanes/*/id"}));
    const std::string asOf = formatInstant(clockNow());
    for (const char* format : {"text", "markdown", "csv"}) {
        Sandbox::Arguments asked{"status", "--as-of", asOf, "--tz", "Asia/Tokyo", "--format", format};
        const std::string here = box.run(asked).out;
        asked.insert(asked.end(), {"--server", server->url()});
        EXPECT_EQ(laptop.run(asked).out, here);
    }
    EXPECT_EQ(laptop.ask({"status", "--server", server->url(), "--lane", "nope"}, {"/error/code"}),
              "unknown_lane");
    server.reset();
    EXPECT_GE(laptop.run(status).status, 2);
}

} // namespace
} // namespace stillgreen
