#include "tests/support/sandbox.h"

#include <fmt/format.h>

// A green answer needs proof: rhythms, hosts, doubts and announced due times.
namespace stillgreen {
namespace {

struct Proof : testing::Test {
    Sandbox box;

    static std::string day(int number, std::string_view time = "02:00") {
        return formatInstant(at(fmt::format("2026-06-01T{}Z", time)) + std::chrono::days(number - 1));
    }

    static std::string runAt(const std::string& end, std::string_view outcome = "success",
                             std::string_view more = {}) {
        return fmt::format(R"({{"type":"run","lane":"job","endedAt":"{}","outcome":"{}"{}}})"
                           "\n",
                           end, outcome, more);
    }

    void import(const std::string& text, Sandbox::Arguments flags = {}) const {
        flags.insert(flags.begin(), {"import", box.write("input", text)});
        box.must(std::move(flags));
    }

    /// How long a success vouches on a lane with no schedule that has run on those days.
    static Duration validityAfter(const std::vector<int>& days) {
        std::string events;
        for (const int number : days)
            events += runAt(day(number));
        const Instant last = at(day(days.back()));
        return judge(*orRefuse(opened(events).fleet({last, last}))->lane("job"), last).validUntil - last;
    }

    /// The standing, then each lane's reason.
    std::string answerAt(const std::string& time) const {
        return box.ask({"status", "--as-of", time}, {"/governedVerdict", "/lanes/*/reason"});
    }

    /// An Airflow whose one DAG has a timetable that cannot be followed.
    void importCustomDag(const std::string& time, const std::string& nextDue,
                         const std::string& lastRun) const {
        const std::string next = nextDue.empty() ? "null" : '"' + nextDue + '"';
        import(
            fmt::format(
                R"({{"dags":[{{"dag_id":"job","timetable_summary":"after payday","timezone":"UTC",)"
                R"("next_dagrun_run_after":{0}}}],"total_entries":1}})"
                "\n"
                R"({{"dag_runs":[{{"dag_id":"job","dag_run_id":"{1}","state":"success","start_date":"{1}",)"
                R"("end_date":"{1}"}}],"total_entries":1}})",
                next, lastRun),
            {"--at", time});
    }
};

TEST_F(Proof, ALaneWithNoScheduleIsHeldToItsRhythm) {
    constexpr Duration grace = 10min;
    EXPECT_EQ(validityAfter({1}), 168h);
    EXPECT_EQ(validityAfter({1, 2, 3, 4, 5, 6, 7}), 168h) << "too few to trust";
    EXPECT_EQ(validityAfter({1, 2, 3, 4, 5, 6, 7, 8}), 36h + grace);
    EXPECT_EQ(validityAfter({1, 2, 3, 4, 5, 8, 9, 10}), 108h + grace) << "weekdays";
    EXPECT_EQ(validityAfter({1, 2, 3, 4, 13, 14, 15, 16}), 36h + grace) << "a breakdown";
    EXPECT_EQ(validityAfter({1, 31, 61}), 45 * 24h + grace) << "monthly";
    EXPECT_EQ(validityAfter({1, 101}), 31 * 36h + grace) << "a lone gap";
}

TEST_F(Proof, AnExpiredRhythmIsNamedAndAScheduleThatFitsIsOffered) {
    std::string events;
    for (const int number : {1, 2, 3, 4, 5, 8, 9, 10, 11, 12})
        events += runAt(day(number, "02:03"));
    import(events);
    EXPECT_EQ(answerAt(day(14, "23:00")), "healthy succeeded");
    EXPECT_THAT(box.ask({"status", "--as-of", day(18)}, {"/lanes/0/detail"}),
                HasSubstr("lately it has run at least every 3 d"));
    EXPECT_EQ(box.ask({"lane", "show", "job", "--as-of", day(13), "--tz", "UTC"}, {"/scheduleOffer"}),
              "stillgreen lane set job --cron '0 2 * * 1-5' --tz UTC");
    import(runAt(day(12, "15:00")));
    EXPECT_EQ(box.ask({"lane", "show", "job", "--as-of", day(13)}, {"/scheduleOffer"}),
              "stillgreen lane set job --every 3d");
}

TEST_F(Proof, OneHostsSuccessDoesNotMendAnothersWithinHalfAPeriod) {
    const auto reasonAfter = [&](std::string_view schedule, std::string_view successAt,
                                 std::string_view via = {}) {
        const auto from = [&](char host) { return fmt::format(R"(,"host":"{}","via":"{}")", host, via); };
        const std::string events = fmt::format(R"({{"type":"lane","id":"job","at":"{}"{}}})"
                                               "\n",
                                               day(1, "00:00"), schedule) +
                                   runAt(day(1), "failed", from('a')) +
                                   runAt(day(1, successAt), "success", from('b'));
        return box.ask({"status", box.write("events", events), "--as-of", day(1, "20:00")},
                       {"/lanes/0/reason"});
    };
    EXPECT_EQ(reasonAfter(R"(,"every":"1d")", "14:00"), "failed");
    EXPECT_EQ(reasonAfter(R"(,"every":"1d")", "14:01"), "succeeded");
    EXPECT_EQ(reasonAfter("", "03:00"), "failed");
    EXPECT_EQ(reasonAfter("", "03:01"), "succeeded");
    EXPECT_EQ(reasonAfter(R"(,"every":"1d","hosts":"any")", "02:01"), "succeeded");
    EXPECT_EQ(reasonAfter(R"(,"every":"1d")", "02:01", "ping"), "succeeded") << "an address is no host";
}

TEST_F(Proof, ASkippedRowLeavesALedgerUnverifiedUntilItsFileIsImportedWhole) {
    const std::string noon = day(2, "12:00");
    const auto importAs = [&](const std::string& name, const std::string& text) {
        box.must({"import", box.write(name, text), "--skip-bad", "--at", noon});
        return box.ask({"status", "--as-of", noon, "--lane", "other"}, {"/governedVerdict"});
    };
    const std::string good = runAt(day(1)) + runAt(day(2));
    const std::string bad = runAt("last night", "failed");
    EXPECT_EQ(importAs("others", replaced(runAt(day(1)), "job", "other")), "healthy");
    EXPECT_EQ(importAs("runs", good + bad + bad), "unverified") << "a skipped row may be any lane's";
    EXPECT_THAT(box.ask({"status", "--as-of", noon}, {"/cautions/*/code"}), HasSubstr("skipped_input"));
    EXPECT_EQ(importAs("lanes", R"({"type":"lane","id":"job","every":"1d"})"), "unverified");
    EXPECT_EQ(importAs("part", runAt(day(2))), "unverified");
    EXPECT_EQ(importAs("dump", box.must({"dump"})), "unverified");
    EXPECT_EQ(importAs("runs", good + bad), "unverified");
    EXPECT_EQ(importAs("mended copy", good), "healthy");
    EXPECT_EQ(importAs("runs", good + bad), "unverified");
    EXPECT_EQ(importAs("runs", runAt(day(1))), "healthy");
}

TEST_F(Proof, AnExportOfAnAnswerInDoubtIsNotGreenWhenItIsOpenedOrImported) {
    import(runAt(day(1)) + runAt("last night", "failed"), {"--skip-bad"});
    box.must({"export", "--as-of", day(2), "-o", "snapshot.json"});
    EXPECT_EQ(pick(box.read("snapshot.json"), {"/assessment/governedVerdict"}), "healthy");
    EXPECT_EQ(box.ask({"status", "snapshot.json"}, {"/governedVerdict"}), "unverified");
    box.must({"import", "snapshot.json", "--db", "other.db"});
    EXPECT_EQ(box.ask({"status", "--db", "other.db", "--as-of", day(2)}, {"/governedVerdict"}), "unverified");
}

TEST_F(Proof, ALaneInDoubtDoesNotLetAGuardedActionRun) {
    box.must({"report", "job", "success"});
    EXPECT_EQ(box.run({"guard", "lane:job", "--", "true"}).status, 0);
    import(runAt(day(1)) + runAt("last night", "failed"), {"--skip-bad"});
    EXPECT_EQ(box.run({"guard", "lane:job", "--", "true"}).status, 75);
}

TEST_F(Proof, APartialDashboardLeavesALedgerUnverifiedUntilAWholeOneComes) {
    const auto answer = [](int seconds, std::string_view more) {
        return fmt::format(R"({{"status":"success",{}"data":{{"resultType":"scalar","result":[{},"1"]}}}})",
                           more, 1780315200 + seconds);
    };
    import(runAt(day(1)));
    import(answer(0, R"("warnings":["a store is away"],)"));
    EXPECT_EQ(answerAt(day(1, "13:00")), "unverified succeeded");
    EXPECT_THAT(box.run({"status", "--as-of", day(1, "13:00")}).out, HasSubstr("a store is away"));
    box.must({"report", "--dashboard", "another", "healthy", "--at", day(1, "12:00:30")});
    EXPECT_EQ(answerAt(day(1, "13:00")), "unverified succeeded");
    import(answer(60, ""));
    EXPECT_EQ(answerAt(day(1, "13:00")), "healthy succeeded");
}

TEST_F(Proof, AScheduleThatCannotBeFollowedIsOwedByItsSourcesNextDueTime) {
    importCustomDag(day(2), day(25), day(1));
    EXPECT_EQ(answerAt(day(24)), "healthy succeeded");
    EXPECT_EQ(answerAt(day(26)), "attention unobserved");
    importCustomDag(day(26), day(55), day(1));
    EXPECT_EQ(answerAt(day(27)), "attention missed") << "moving the due time on excuses nothing";
    importCustomDag(day(28), day(55), day(27));
    EXPECT_EQ(answerAt(day(54)), "healthy succeeded");
}

TEST_F(Proof, WithNoNextDueTimeItIsUnverifiedUntilItIsGivenASchedule) {
    importCustomDag(day(2), "", day(1));
    EXPECT_EQ(answerAt(day(2)), "unverified succeeded");
    box.must({"lane", "set", "job", "--every", "30d", "--at", day(3)});
    importCustomDag(day(4), "", day(1));
    EXPECT_EQ(answerAt(day(5)), "healthy succeeded");
}

TEST_F(Proof, OutputThatWasCutAndNotSearchedProvesNoSuccess) {
    box.must({"lane", "add", "job", "--every", "1d", "--failure-keyword", "ERROR", "--at", day(1, "00:00")});
    import(runAt(day(1), "success", R"(,"outputIsCut":true)") +
           runAt(day(2), "success", R"(,"outputIsCut":true,"keywordsLacking":["ERROR"])") +
           runAt(day(3), "success", R"(,"outputIsCut":true,"keywordsFound":["ERROR"])"));
    EXPECT_EQ(answerAt(day(1, "12:00")), "unverified succeeded");
    EXPECT_EQ(answerAt(day(2, "12:00")), "healthy succeeded");
    EXPECT_EQ(answerAt(day(3, "12:00")), "attention unmet");
}

TEST_F(Proof, AJobThatHasOnlyEverBeenSkippedIsNotNew) {
    const std::string schedule =
        R"({"id":1,"description":"job","cron":"0 2 * * *","cron_timezone":"UTC","active":true,)";
    import(fmt::format(
               R"([{0}"pipelines":[{{"id":1,"status":"skipped","created_at":"{1}","updated_at":"{1}"}}]}}])",
               schedule, day(1)),
           {"--at", day(20)});
    EXPECT_EQ(answerAt(day(20)), "attention missed");
}

} // namespace
} // namespace stillgreen
