#include "app/present/error_line.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// A night of 28 July 2026, as seen at 08:00.
struct NightOnCall : testing::Test {
    Sandbox box;
    std::string events;

    void lane(std::string_view id, std::string_view more = "") {
        events += fmt::format(R"({{"type":"lane","id":"{}","at":"2026-07-27T00:00Z","cron":"0 2 * * *"{}}})"
                              "\n",
                              id, more);
        run(id, "27T02:01", "success");
    }
    void run(std::string_view id, std::string_view ended, std::string_view outcome,
             std::string_view more = "") {
        events += fmt::format(R"({{"type":"run","lane":"{}","endedAt":"2026-07-{}Z","outcome":"{}"{}}})"
                              "\n",
                              id, ended, outcome, more);
    }

    void SetUp() override {
        lane("disk");
        run("disk", "28T02:01", "failed",
            R"(,"host":"db-2","output":"start\nwrite: No space left\nfailed\n")");
        lane("load", R"(,"needs":["disk"])");
        lane("report", R"(,"needs":["load"])");
        lane("own", R"(,"needs":["disk"])");
        for (const char* id : {"mail-1", "mail-2"}) {
            lane(id);
            run(id, "28T02:02", "failed", fmt::format(R"(,"summary":"{}: the relay refused us")", id));
        }
        for (const char* id : {"taken", "flaky", "mending", "blip", "resting", "fine"}) {
            const std::map<std::string, std::string> more{{"flaky", R"(,"alertAfter":3)"},
                                                          {"mending", R"(,"recoverAfter":2)"}};
            lane(id, more.contains(id) ? more.at(id) : "");
            run(id, "28T02:00:10", id == std::string("fine") ? "success" : "failed");
        }
        run("mending", "28T03:00", "success");
        run("blip", "28T03:00", "success");
        events += R"({"type":"ack","lane":"taken","at":"2026-07-28T04:00Z","by":"ana","note":"On it."})"
                  "\n"
                  R"({"type":"pause","lane":"resting","at":"2026-07-28T04:00Z","until":"2026-07-28T12:00Z",)"
                  R"("note":"Vendor is down.","by":"ben"})"
                  "\n";
        box.write("night.jsonl", events);
        box.must({"import", "night.jsonl"});
    }

    std::string handover(const Sandbox::Arguments& pointers,
                         const std::string& from = "2026-07-27T18:00Z") const {
        return box.ask({"handover", "--as-of", "2026-07-28T08:00Z", "--from", from}, pointers);
    }
};

TEST_F(NightOnCall, ListsEachLaneOnceUnderItsCauseWithTheAcknowledgedAfterTheRest) {
    EXPECT_EQ(handover({"/open/*/lane"}), "disk load own report mail-1 mail-2 flaky taken resting mending");
    EXPECT_EQ(handover({"/open/*/stage"}),
              "open open open open open open not_alerted acknowledged paused recovering");
    EXPECT_EQ(handover({"/open/2/upstream", "/open/0/error", "/open/4/cause"}),
              "disk write: No space left 2 lanes failed with the same error");
}

TEST_F(NightOnCall, MarksOnlyWhatBeganOrClosedSinceTheReaderLooked) {
    EXPECT_EQ(handover({"/closed/*/lane", "/closed/*/closedBy"}), "blip recovered");
    EXPECT_EQ(handover({"/open/0/new", "/open/1/new", "/closed/*/lane"}, "2026-07-28T02:05Z"),
              "false true blip");
    EXPECT_EQ(handover({"/open/1/new", "/closed"}, "2026-07-28T07:00Z"), "false []");
}

TEST_F(NightOnCall, TheHandoverIsMarkdownWithTheNotesAndNoHealthyLanes) {
    const Finished finished = box.run({"handover", "--as-of", "2026-07-28T08:00Z"});
    EXPECT_EQ(finished.status, 1);
    for (const char* part :
         {"## Handover", "4 of 8 problems have one cause: disk failed.", "on db-2 · “write: No space left”",
          "acknowledged by ana", "taken, 04:00, ana: On it.", "blip: failed at 02:00, recovered at 03:00",
          "resting, until 12:00 · still failing · by ben: Vendor is down.",
          "no alert until 3 bad runs in a row", "mending is recovering", "### Due next"})
        EXPECT_THAT(finished.out, HasSubstr(part));
    EXPECT_LT(std::ranges::count(finished.out, '\n'), 40);
}

TEST_F(NightOnCall, ALaneWhoseRunsFailedBeforeItsUpstreamBrokeIsNotBlamedOnIt) {
    box.must({"lane", "add", "early", "--needs", "disk", "--every", "7d", "--at", "2026-07-26T00:00Z"});
    box.must({"report", "early", "failed", "--at", "2026-07-26T03:00Z"});
    EXPECT_EQ(handover({"/open/6/lane", "/open/6/upstream"}), "early null");
}

TEST_F(NightOnCall, APauseNeitherHidesAnErrorNorMakesOldTroubleYoung) {
    box.must({"lane", "pause", "disk", "--at", "2026-07-28T06:00Z"});
    EXPECT_THAT(box.run({"handover", "--as-of", "2026-07-28T06:30Z"}).out,
                testing::AllOf(HasSubstr("“write: No space left”"), Not(HasSubstr("closed by a pause"))));
    box.must({"lane", "resume", "disk", "--at", "2026-07-28T07:00Z"});
    EXPECT_THAT(box.run({"handover", "--lane", "disk", "--as-of", "2026-07-28T08:00Z"}).out,
                testing::AllOf(HasSubstr("since 02:01"), Not(HasSubstr("closed"))));
}

TEST_F(NightOnCall, TheHandoverNamesEveryFailingHostAndSaysOnceWhoHasACause) {
    events.clear();
    lane("certs");
    run("certs", "28T02:01", "failed", R"(,"host":"web-2","summary":"nginx error")");
    run("certs", "28T02:02", "failed", R"(,"host":"web-4","summary":"rate limited")");
    box.must({"import", box.write("more.jsonl", events)});
    for (const char* id : {"mail-1", "mail-2"})
        box.must({"ack", id, "--by", "sam", "--at", "2026-07-28T05:00Z"});
    EXPECT_THAT(box.run({"handover", "--as-of", "2026-07-28T08:00Z"}).out,
                testing::AllOf(HasSubstr("on web-2 and web-4 · “web-2: nginx error · web-4: rate limited”"),
                               HasSubstr("all 2 acknowledged by sam")));
}

TEST_F(NightOnCall, ASharedCauseKeepsEachLanesHostAndErrorAndASharedNoteIsSaidOnce) {
    events.clear();
    for (const std::string number : {"1", "2"}) {
        lane("dump-" + number);
        run("dump-" + number, "28T02:01", "failed",
            fmt::format(R"(,"host":"db-{0}","summary":"could not write to file{0} at all")", number));
    }
    box.must({"import", box.write("more.jsonl", events)});
    for (const char* id : {"dump-1", "dump-2"})
        box.must({"ack", id, "--by", "sam", "--note", "Freeing space.", "--at", "2026-07-28T05:00Z"});
    EXPECT_THAT(box.run({"handover", "--as-of", "2026-07-28T08:00Z"}).out,
                testing::AllOf(HasSubstr("on db-1 and db-2"),
                               HasSubstr("dump-1 and dump-2, 05:00, sam: Freeing space."),
                               HasSubstr("1 broke and is paused")));
    EXPECT_THAT(handover({"/open/*/error"}), HasSubstr("file1 at all could not write to file2"));
}

TEST_F(NightOnCall, ANoteGoesToAClosedIncidentFromWhenItIsWritten) {
    EXPECT_THAT(box.must({"note", "blip", "It was DNS.", "--at", "2026-07-28T07:00Z"}),
                HasSubstr("that closed at 2026-07-28T03:00:00Z"));
    const auto notesAt = [&](const std::string& asOf) {
        return box.ask({"incidents", "--lane", "blip", "--as-of", asOf}, {"/incidents/0/notes/*/note"});
    };
    EXPECT_EQ(notesAt("2026-07-28T08:00Z"), "It was DNS.");
    EXPECT_EQ(notesAt("2026-07-28T06:00Z"), "");

    const std::string id = handover({"/closed/0/id"});
    box.must({"report", "blip", "failed", "--at", "2026-07-28T07:30Z"});
    box.must({"note", "blip", "Twice.", "--incident", id, "--at", "2026-07-28T07:40Z"});
    EXPECT_EQ(notesAt("2026-07-28T08:00Z"), "It was DNS. Twice.");
    EXPECT_THAT(box.run({"ack", "blip", "--incident", id, "--at", "2026-07-28T07:50Z"}).err,
                HasSubstr("is over: it recovered at 2026-07-28T03:00:00Z"));
}

TEST_F(NightOnCall, AnAcknowledgementCanBeTakenBackAndGivenAgain) {
    const auto holderAt = [&](const std::string& asOf) {
        return box.ask({"incidents", "--lane", "taken", "--as-of", asOf}, {"/incidents/0/acknowledgedBy"});
    };
    box.must({"unack", "taken", "--at", "2026-07-28T05:00Z"});
    EXPECT_THAT(box.run({"unack", "taken", "--at", "2026-07-28T05:30Z"}).err,
                HasSubstr("is not acknowledged"));
    box.must({"ack", "taken", "--by", "ben", "--at", "2026-07-28T06:00Z"});
    EXPECT_EQ(holderAt("2026-07-28T04:30Z"), "ana");
    EXPECT_EQ(holderAt("2026-07-28T05:30Z"), "null");
    EXPECT_EQ(holderAt("2026-07-28T06:30Z"), "ben");
}

TEST(ErrorLine, IsTheLineThatSaysWhyAndNotTheLastThatSaysFailed) {
    const auto lineIn = [](std::string output) { return errorLineOf({.output = std::move(output)}, {}); };
    EXPECT_EQ(lineIn("a\ntar: x: No space left on device\ntar: Error is not recoverable\nfailed\n"), 1);
    EXPECT_EQ(lineIn("Traceback:\n  raise KeyError(x)\n\x1b[31mKeyError\x1b[0m: 'id'\ncleaning up\n"), 2);
    EXPECT_EQ(lineIn("1%\r50%\rupload failed\nWARNING: timed out once\n0 errors\n"), 0);
    EXPECT_EQ(lineIn("one\ntwo\n\n"), 1);
    EXPECT_EQ(lineIn(" \n"), std::nullopt);
}

} // namespace
} // namespace stillgreen
