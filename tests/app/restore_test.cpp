#include "core/ledger/appending.h"
#include "core/ledger/trail.h"
#include "tests/support/machines.h"

#include <thread>

namespace stillgreen {
namespace {

struct Restoring : SharedLedger {
    void SetUp() override {
        one.tell("ops", receiver);
        for (const char* lane : {"fine", "broken"})
            one.must({"report", lane, "success"});
    }

    /// After the backup, `broken` and the new lane `recent` fail, and the channel is told.
    void backUpAndFail() {
        one.must({"backup", "copy.db"});
        for (const char* lane : {"broken", "recent"}) {
            one.must({"report", lane, "failed"});
            one.run({"notify"});
            ASSERT_TRUE(comesToHear(receiver, std::string("opened ") + lane));
        }
    }

    void restoreByHand() {
        if (database) {
            database->execute("DROP SCHEMA stillgreen CASCADE");
            ASSERT_EQ(one.shell("stillgreen dump --db copy.db | stillgreen import -").status, 0);
        } else {
            ASSERT_EQ(one.shell(R"(rm -f "$STILLGREEN_DB"*; cp copy.db "$STILLGREEN_DB")").status, 0);
        }
    }

    std::string lanes() const { return one.ask({"status"}, {"/lanes/*/id", "/lanes/*/reason"}); }

    void expectBothToBeUnobservedAndThenToRecover() {
        EXPECT_EQ(lanes(), "broken recent fine unobserved unobserved succeeded");
        for (const char* lane : {"broken", "recent"}) {
            one.must({"report", lane, "success"});
            one.run({"notify"});
            EXPECT_TRUE(comesToHear(receiver, std::string("closed ") + lane));
            EXPECT_EQ(std::ranges::count(changesHeardBy(receiver), std::string("opened ") + lane), 1);
        }
        EXPECT_THAT(receiver.accepted(), testing::Each(testing::Not(HasSubstr("corrected"))));
        EXPECT_EQ(one.run({"status"}).status, 0);
    }
};

INSTANTIATE_TEST_SUITE_P(, Restoring, testing::Values("SQLite", "Pooled"),
                         [](const auto& engine) { return engine.param; });

TEST_P(Restoring, FromAnotherMachineKeepsTheOldLedgerAndTheOpenAlerts) {
    backUpAndFail();
    const std::string kept = other.ask({"restore", one.path("copy.db")}, {"/keptAs"});
    EXPECT_EQ(other.ask({"status", "--db", kept}, {"/lanes/*/reason"}), "failed failed succeeded");
    expectBothToBeUnobservedAndThenToRecover();
}

TEST_P(Restoring, BesideARunningServer) {
    one.serve();
    backUpAndFail();
    one.must({"restore", "copy.db"});
    expectBothToBeUnobservedAndThenToRecover();
}

TEST_P(Restoring, KeepsAFailureThatIsStoredWhileItWaitsForItsTurn) {
    one.must({"backup", "copy.db"});
    std::optional<harness::Process> restoring;
    orRefuse(Ledger(location).transact(Store::Access::Write, [&](Store& store) {
        appendEvents(store,
                     {stillgreen::Run{.lane = "broken", .endedAt = clockNow(), .outcome = Outcome::Failed}});
        restoring.emplace(one.launch({"restore", "copy.db"}));
        std::this_thread::sleep_for(1s);
    }));
    ASSERT_EQ(restoring->wait(), 0) << restoring->err();
    EXPECT_EQ(lanes(), "broken fine unobserved succeeded");
    one.run({"notify"});
    EXPECT_TRUE(comesToHear(receiver, "opened broken"));
}

TEST_P(Restoring, ByHandIsNoticedByAServerWithNoChannelBeforeItAnswers) {
    one.configure("");
    one.serve();
    one.must({"backup", "copy.db"});
    EXPECT_EQ(one.ping("broken/fail"), 200);
    one.stop();
    restoreByHand();
    one.serve();
    EXPECT_EQ(lanes(), "broken fine unobserved succeeded");
    EXPECT_THAT(one.server->process().err(), HasSubstr("the ledger has gone back"));
}

TEST_P(Restoring, ByHandIsNoticedByNotify) {
    backUpAndFail();
    restoreByHand();
    EXPECT_THAT(one.run({"notify"}).err, HasSubstr("the ledger has gone back"));
    EXPECT_EQ(one.run({"notify"}).err, "");
    expectBothToBeUnobservedAndThenToRecover();
}

TEST_P(Restoring, ByHandLeavesALaneThatHasRunSinceAsItIs) {
    backUpAndFail();
    restoreByHand();
    one.must({"report", "broken", "success"});
    one.run({"notify"});
    EXPECT_EQ(one.reasonOf("broken"), "succeeded");
    EXPECT_THAT(changesHeardBy(receiver), testing::Contains("closed broken"));
}

TEST_P(Restoring, LostCommitsAreNoticedByAServerThatRunsOn) {
    one.serve();
    backUpAndFail();
    // A replica that was behind takes over with the sequences that it had, and no word of what it lacks.
    orRefuse(Ledger(location).replaceWith(Ledger(one.path("copy.db")), {}, ""));
    ASSERT_TRUE(eventually([&] { return one.reasonOf("broken") == "unobserved"; }));
    expectBothToBeUnobservedAndThenToRecover();
}

TEST_P(Restoring, BlamesNoJobThatWasDueInTheLostSpan) {
    one.must({"lane", "add", "quick", "--every", "1s", "--grace", "1s"});
    one.must({"report", "quick", "success"});
    const Instant overdueAt = clockNow() + 2s;
    one.must({"backup", "copy.db"});
    std::this_thread::sleep_until(overdueAt);
    one.must({"restore", "copy.db"});
    EXPECT_EQ(
        one.ask({"status", "--lane", "quick", "--as-of", formatInstant(overdueAt)}, {"/lanes/0/reason"}),
        "unobserved");
}

TEST_P(Restoring, APruneIsNoLoss) {
    one.run({"notify"});
    for (int count = 0; count < 5; ++count)
        one.must({"report", "fine", "success"});
    other.must({"prune", "--older-than", "0s"});
    EXPECT_EQ(one.run({"notify"}).err, "");
    EXPECT_THAT(outages(), IsEmpty());
}

TEST_P(Restoring, RefusesWhatIsNoSoundBackupAndChangesNothing) {
    one.must({"backup", "copy.db"});
    one.shell("stillgreen dump > dump.jsonl; head -c 9000 copy.db > cut.db; touch empty.db");
    const std::string before = one.must({"dump"});
    for (const std::string& file :
         {std::string("dump.jsonl"), {"cut.db"}, {"empty.db"}, {"absent.db"}, location})
        EXPECT_EQ(one.run({"restore", file}).status, 2) << file;
    EXPECT_EQ(one.must({"dump"}), before);
}

TEST(Restore, MovesADamagedLedgerAsideButNotAnotherProgramsDatabase) {
    const Sandbox box;
    box.must({"report", "job", "success", "--db", "ledger.db"});
    box.must({"backup", "copy.db", "--db", "ledger.db"});
    box.write("ledger.db", std::string(5000, 'x'));
    const std::string kept = box.ask({"restore", "copy.db", "--db", "ledger.db"}, {"/keptAs"});
    EXPECT_EQ(orRefuse(readBytes(kept)), std::string(5000, 'x'));
    EXPECT_EQ(box.ask({"status", "--db", "ledger.db"}, {"/lanes/0/reason"}), "succeeded");
    EXPECT_EQ(box.ask({"restore", "copy.db", "--db", "new/ledger.db"}, {"/keptAs"}), "null");

    box.shell("sqlite3 photos.db 'CREATE TABLE photos (name)'");
    EXPECT_THAT(box.run({"restore", "copy.db", "--db", "photos.db"}).err,
                HasSubstr("not a Stillgreen ledger"));
    EXPECT_EQ(box.shell("sqlite3 photos.db .tables").out, "photos\n");
}

TEST(Trail, StaysShortAndOverstatesALostSpanByAtMostAQuarter) {
    const Ledger ledger = Ledger::inMemory();
    constexpr int stored = 9000;
    constexpr int seen = 10'000;
    const auto minute = [](int number) { return at("00:00") + number * 1min; };
    Trail trail;
    std::vector<Event> events;
    for (int number = 1; number <= seen; ++number) {
        const Event event = LogLine{"job", minute(number)};
        trail.extend({number, eventLine(event)}, minute(number));
        if (number <= stored)
            events.push_back(event);
    }
    orRefuse(ledger.append(events, minute(seen)));
    EXPECT_LT(std::ranges::count(trail.text(), '\n'), 100);
    orRefuse(ledger.transact(Store::Access::Read, [&](Store& store) {
        const std::optional<Outage> lost = Trail::from(trail.text()).lostIn(store, minute(seen));
        ASSERT_TRUE(lost);
        EXPECT_LE(lost->at, minute(stored));
        EXPECT_GE(lost->at, minute(stored - (seen - stored) / 4));
    }));
}

} // namespace
} // namespace stillgreen
