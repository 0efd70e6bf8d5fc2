#include "app/lanes/undoing.h"
#include "app/operation/client.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

// Who owns a pause, what ends it, and Undo.
namespace stillgreen {
namespace {

struct Pausing : testing::Test {
    Sandbox box;
    Ledger ledger{box.path("ledger.db")};

    Pausing() { box.environment["STILLGREEN_DB"] = ledger.location(); }

    /// Runs a `lane` command at that time of day, and returns the mark that it stored.
    Mark markAt(const std::string& time, Sandbox::Arguments arguments) const {
        arguments.insert(arguments.begin(), "lane");
        arguments.insert(arguments.end(), {"n/job", "--at", formatInstant(at(time)), "--json"});
        json::Document reply;
        orRefuse(reply.parsePart(box.must(std::move(arguments))));
        const json::Value root = reply.root();
        return std::get<Mark>(readEvent(root.at("event"), never));
    }

    void undoAt(const std::string& time, const Mark& mark) const {
        orRefuse(LocalClient({}, ledger)
                     .run(Request::of(UndoMarks{{mark.lane}, {idOf(mark)}}, {.reading = {.now = at(time)}})));
    }

    /// Imports a CronJob that is due daily at 02:00, and last succeeded today.
    void importAt(const std::string& time, bool isSuspended) const {
        const std::string cronJob = fmt::format(
            R"({{"kind":"CronJob","apiVersion":"batch/v1","metadata":{{"name":"job","namespace":"n"}},)"
            R"("spec":{{"schedule":"0 2 * * *","suspend":{}}},"status":{{"lastSuccessfulTime":"{}"}}}})",
            isSuspended, formatInstant(at("02:01")));
        box.must({"import", box.write("job.json", cronJob), "--at", formatInstant(at(time))});
    }

    std::string reasonAt(const std::string& time) const {
        return box.ask({"status", "--as-of", formatInstant(at(time))}, {"/lanes/*/reason"});
    }
};

TEST_F(Pausing, ResumeEndsThePauseInForceAndCancelsAPlannedOneOnlyIfAskedOrIfNoneIs) {
    importAt("03:00", false);
    const Sandbox::Arguments holiday{"pause", "--from", formatInstant(at("20:00")), "--for", "2h"};
    markAt("04:00", holiday);
    const Mark brief = markAt("05:00", {"pause", "--for", "1h"});
    EXPECT_THAT(markAt("05:10", {"resume"}).pauses, ElementsAre(brief.id));
    EXPECT_EQ(reasonAt("05:20") + ' ' + reasonAt("21:00"), "succeeded paused");
    markAt("06:00", {"resume"});
    EXPECT_EQ(reasonAt("21:00"), "succeeded");

    markAt("07:00", holiday);
    markAt("08:00", {"pause"});
    markAt("09:00", {"resume", "--all"});
    EXPECT_EQ(reasonAt("21:00"), "succeeded");
}

TEST_F(Pausing, ASourceEndsItsOwnPauseAndNeverAPersonsEvenFromTheSameInstant) {
    importAt("03:00", true);
    markAt("03:00", {"pause"});
    importAt("04:00", false);
    EXPECT_EQ(reasonAt("04:00"), "paused");
}

TEST_F(Pausing, AnOldFileDoesNotPauseAJobThatIsKnownToHaveGoneOn) {
    importAt("06:00", false);
    importAt("03:00", true);
    EXPECT_EQ(reasonAt("04:00") + ' ' + reasonAt("07:00"), "paused succeeded");
}

TEST_F(Pausing, UndoingAResumptionLeavesThePauseItsSources) {
    importAt("03:00", true);
    undoAt("04:01", markAt("04:00", {"resume"}));
    EXPECT_EQ(reasonAt("04:30"), "paused");
    importAt("05:00", false);
    EXPECT_EQ(reasonAt("05:00"), "succeeded");
}

TEST_F(Pausing, UndoingAPauseOrARetirementGivesBackTheStateItsAgeAndItsIncident) {
    box.must({"lane", "add", "n/job", "--cron", "@hourly", "--at", formatInstant(at("00:30"))});
    const auto trouble = [&] {
        return box.ask({"incidents", "--as-of", formatInstant(at("09:00"))},
                       {"/incidents/*/id", "/incidents/*/openedAt", "/incidents/*/closedAt"});
    };
    const std::string before = trouble();
    for (const char* verb : {"pause", "retire"}) {
        const Mark mark = markAt("05:30", {verb});
        EXPECT_NE(trouble(), before);
        undoAt("07:31", mark);
        EXPECT_EQ(reasonAt("07:32"), "missed");
        EXPECT_EQ(trouble(), before);
    }
}

} // namespace
} // namespace stillgreen
