#include "app/notify/message_text.h"
#include "app/storage/retention.h"
#include "tests/support/scoped_variable.h"
#include "tests/support/sending.h"

namespace stillgreen {
namespace {

TEST_F(Sending, ARetentionNeitherLosesAMessageNorRepeatsOne) {
    const auto retain = [&] { return orRefuse(applyRetention(ledger, {.history = 10min}, *settings, now)); };
    route("[{to: ops, remind: 0s}]");
    fails("01:00", "brief");
    succeeds("01:10", "brief");
    fails("01:20", "long");
    for (const char* time : {"01:30", "01:31", "01:32", "01:33", "01:34"})
        fails(time, "long");
    until("03:40");
    EXPECT_GE(retain().count(EventKind::Message), 2U);

    downUntil("07:00");
    add(stillgreen::Run{.lane = "unseen", .endedAt = at("04:10"), .outcome = Outcome::Failed});
    for (int minute = 0; minute < 9; ++minute)
        add(stillgreen::Run{
            .lane = "unseen", .endedAt = at("04:20") + minute * 1min, .outcome = Outcome::Success});
    retain();
    answer("ops", {Reply::Kind::Refused});
    until("09:00");
    retain();
    answer("ops", {Reply::Kind::Accepted});
    succeeds("11:00", "long");
    EXPECT_THAT(heard("12:00"),
                ElementsAre(HasSubstr("opened brief"), HasSubstr("closed brief"), HasSubstr("opened long"),
                            HasSubstr("closed unseen"), HasSubstr("closed long")));
}

TEST_F(Sending, ChangesWithinTheWaitAreOneMessageAndAShortIncidentIsToldOnceAsOver) {
    route("[{to: ops, wait: 5m}]");
    fails("01:00", "a");
    fails("01:01", "b");
    fails("01:02", "c");
    succeeds("01:03", "b");
    succeeds("02:00", "a");
    EXPECT_THAT(heard("03:00"), ElementsAre("01:05 opened a failed, opened c failed, closed b recovered",
                                            "02:05 closed a recovered"));
    EXPECT_THAT(heard("03:00", "pager"), IsEmpty());
}

TEST_F(Sending, EveryMatchingRouteAppliesAndWhatNoneMatchesGoesToEveryChannel) {
    route("[{match: {tag: billing}, to: ops}, {match: {owner: kim}, to: pager}]");
    declare("both", R"("tags":["billing"],"owner":"kim")");
    declare("tagged", R"("tags":["billing"])");
    for (const char* lane : {"both", "stray", "tagged"})
        fails("01:00", lane);
    EXPECT_THAT(heard("01:10"),
                ElementsAre("01:00 opened both failed, opened stray failed, opened tagged failed"));
    EXPECT_THAT(heard("01:10", "pager"), ElementsAre("01:00 opened both failed, opened stray failed"));
}

TEST_F(Sending, RemindersKeepTheirIntervalHoweverOftenAPushedJobFails) {
    route("[{to: ops, remind: 1h}]");
    for (const char* time : {"01:00", "01:10", "01:20", "01:50", "02:10", "02:40"})
        report(time, "job", Outcome::Failed, "ping");
    EXPECT_THAT(heard("03:30"), ElementsAre("01:00 opened job failed", "02:01 reminder job failed",
                                            "03:02 reminder job failed"));
}

TEST_F(Sending, RemindersAndEscalationWaitWhileItIsAcknowledgedAndBothHearTheEnd) {
    route("[{to: ops, wait: 0s, remind: 2h, escalate: {after: 30m, to: pager}}]");
    fails("01:00");
    until("01:20");
    add(Remark{EventKind::Ack, "job", at("01:20"), "kim", "", at("04:00")});
    succeeds("04:30");
    EXPECT_THAT(heard("05:00"), ElementsAre("01:00 opened job failed", "01:20 acknowledged job failed",
                                            "04:00 reminder job failed", "04:30 closed job recovered"));
    EXPECT_THAT(heard("05:00", "pager"),
                ElementsAre("04:00 opened job failed", "04:30 closed job recovered"));
}

TEST_F(Sending, WhoeverHeardTheOpeningHearsTheClosingAfterAPauseOrAChangedRoute) {
    fails("01:00", "moved");
    fails("01:00", "paused");
    until("01:10");
    add(Mark{EventKind::Pause, "paused", at("01:10")});
    until("01:20");
    route("[{to: pager}]");
    succeeds("01:30", "moved");
    EXPECT_THAT(heard("02:00"), ElementsAre("01:00 opened moved failed, opened paused failed",
                                            "01:10 closed paused paused", "01:30 closed moved recovered"));
}

TEST_F(Sending, LateEvidenceThatItNeverHappenedIsToldAsACorrection) {
    declare("job", R"("cron":"0 1 * * *")");
    until("01:30");
    succeeds("01:01");
    EXPECT_THAT(heard("02:00"), ElementsAre("01:10 opened job missed", "01:30 closed job corrected"));
}

TEST_F(Sending, MaintenanceStartsNoAlertRepeatsNoneAndLosesNoRecovery) {
    route("[{to: ops, remind: 90m}]");
    for (const char* lane : {"during", "mended", "throughout"})
        declare(lane, R"("every":"1d","maintenance":[{"cron":"0 2 * * *","for":"1h"}])");
    fails("01:00", "mended");
    fails("01:00", "throughout");
    report("02:10", "during", Outcome::Failed, "ping");
    succeeds("02:20", "during");
    succeeds("02:30", "mended");
    EXPECT_THAT(heard("03:30"), ElementsAre("01:00 opened mended failed, opened throughout failed",
                                            "03:00 reminder throughout failed, closed mended recovered"));
}

TEST_F(Sending, AFailingChannelGetsEachMessageInOrderUnderOneIdAndIsToldOfThroughTheOthers) {
    answer("ops", {Reply::Kind::TryAgain, "no network"});
    fails("01:00");
    succeeds("01:20");
    downUntil("01:30");
    until("01:40");
    const std::size_t failures = inboxes["ops"].attempts.size();
    EXPECT_THAT(failures, testing::AllOf(testing::Gt(8), testing::Lt(20)));
    answer("ops", {Reply::Kind::Accepted});
    EXPECT_THAT(heard("02:00"),
                ElementsAre(HasSubstr("opened job failed"), HasSubstr("closed job recovered")));
    EXPECT_EQ(inboxes["ops"].attempts.front().second.id, inboxes["ops"].attempts.at(failures).second.id);
    EXPECT_THAT(heard("02:00", "pager"),
                ElementsAre("01:01 opened channel/ops failed", HasSubstr("closed channel/ops recovered")));
    EXPECT_EQ(ledger.read({now, now, {"channel/ops"}})->lanes.front()->existsAt(now), false);
}

TEST_F(Sending, AReceiversWaitIsObeyedAcrossARestartAndIsNoTrouble) {
    answer("ops", {Reply::Kind::SlowDown, "429", 20min});
    fails("01:00");
    until("01:05");
    downUntil("01:06");
    answer("ops", {Reply::Kind::Accepted});
    EXPECT_THAT(heard("01:30"), ElementsAre("01:20 opened job failed"));
    EXPECT_EQ(inboxes["ops"].attempts.size(), 2);
    EXPECT_THAT(heard("01:30", "pager"), IsEmpty());
}

TEST_F(Sending, ARecipientThatIsPutOffForHoursDelaysNobodyAndLosesNothingToARestartOrARetention) {
    useMailboxes({"full", "kim"});
    route("[{to: pager, remind: 2h}]");
    answer("full", {Reply::Kind::TryAgain, "452"});
    fails("01:00", "brief");
    succeeds("01:10", "brief");
    fails("01:20");
    until("03:00");
    orRefuse(applyRetention(ledger, {.history = 10min}, *settings, now));
    downUntil("03:01");
    answer("full", {Reply::Kind::Accepted});
    // Back-offs are random, and so are the seconds at which the sender wakes. The reminder is due at
    // 03:20:30.
    until("03:20:45");
    EXPECT_THAT(heard("03:30", "kim"),
                ElementsAre("01:00 opened brief failed", "01:10 closed brief recovered",
                            "01:20 opened job failed", "03:20 reminder job failed"));
    EXPECT_THAT(heard("03:30", "full"), ElementsAre(HasSubstr("opened brief"), HasSubstr("closed brief"),
                                                    HasSubstr("opened job"), HasSubstr("reminder job")));
    EXPECT_THAT(heard("03:30"),
                ElementsAre(HasSubstr("opened channel/pager"), HasSubstr("closed channel/pager")));
}

TEST_F(Sending, ARestartResetsNoTimerAndWhatHappenedMeanwhileIsTold) {
    declare("daily", R"("every":"2h")");
    succeeds("01:00", "daily");
    downUntil("03:05");
    fails("01:30", "brief");
    succeeds("01:40", "brief");
    EXPECT_THAT(heard("03:30"), ElementsAre("03:05 closed brief recovered", "03:10 opened daily missed"));
}

TEST_F(Sending, OurOwnOutageIsOneChangeAndNoFlood) {
    for (const char* lane : {"a", "b", "c"}) {
        declare(lane, R"("cron":"0 * * * *")");
        report("01:00", lane, Outcome::Success, "ping");
    }
    downUntil("02:30");
    add(Outage{at("01:30"), at("02:30")});
    for (const char* lane : {"a", "b", "c"})
        report("03:00", lane, Outcome::Success, "ping");
    EXPECT_THAT(heard("03:30"),
                ElementsAre("02:30 opened outage unobserved +3", "03:00 closed outage recovered"));
}

/// `export` fails at 01:00, the hourly `report` that needs it fails at 01:10, and `export` recovers at 01:20.
struct Outlasting : Sending {
    const std::vector<std::string> ofCause{"01:00 opened export failed", "01:10 changed export failed +1",
                                           "01:20 closed export recovered +1"};

    void begin(const std::string& settingsOfReport = R"("cron":"10 * * * *")") {
        declare("export");
        declare("report", settingsOfReport + R"(,"needs":["export"])");
        fails("01:00", "export");
        fails("01:10", "report");
        succeeds("01:20", "export");
    }

    /// The messages after those of the cause.
    std::vector<std::string> heardNext(std::string_view time) {
        std::vector<std::string> messages = heard(time);
        const auto rest = std::ranges::mismatch(messages, ofCause);
        EXPECT_EQ(rest.in2, ofCause.end()) << testing::PrintToString(messages);
        return {rest.in1, messages.end()};
    }
};

TEST_F(Outlasting, ALaneThatRecoversAtItsNextRunIsOnlyListedUnderItsCause) {
    begin();
    succeeds("02:15", "report");
    EXPECT_THAT(heardNext("04:00"), ElementsAre("03:20 opened report missed"));
    EXPECT_THAT(inboxes["ops"].accepted.at(2).second.notices.at(0).text,
                HasSubstr("Still in trouble, and waiting for the next run: report."));
}

TEST_F(Outlasting, ALaneThatFailsAgainIsSentAtOnce) {
    begin();
    fails("01:30", "report");
    EXPECT_THAT(heardNext("01:40"), ElementsAre("01:30 opened report failed"));
}

TEST_F(Outlasting, ALaneThatDoesNotRunIsSentAfterItsNextDueTimeAndGrace) {
    begin();
    EXPECT_THAT(heardNext("02:30"), ElementsAre("02:20 opened report missed"));
}

TEST_F(Outlasting, ARunThatBeganTooSoonIsNoChanceAndOneThatBeganInTimeIsWaitedFor) {
    begin();
    until("01:25");
    add(stillgreen::Run{.lane = "report", .startedAt = at("01:15"), .endedAt = at("01:25")});
    until("02:10");
    add(stillgreen::Run{.lane = "report", .id = "long", .startedAt = at("02:10")});
    until("02:40");
    add(stillgreen::Run{.lane = "report", .id = "long", .endedAt = at("02:40"), .outcome = Outcome::Success});
    EXPECT_THAT(heardNext("03:00"), IsEmpty());
}

TEST_F(Outlasting, ADailyLaneIsSentAtTheNextReminderHoweverOftenTheSenderRestarts) {
    begin(R"("every":"1d")");
    for (const char* time : {"01:30", "02:30", "03:40", "04:50"}) {
        until(time);
        sender.reset();
    }
    EXPECT_THAT(heardNext("05:30"), ElementsAre("05:11 opened report failed"));
}

TEST_F(Outlasting, ALaneThatIsHealthyAndWaitsForMoreGoodRunsIsNotSent) {
    begin(R"("cron":"10 * * * *","recoverAfter":2)");
    succeeds("02:10", "report");
    succeeds("03:10", "report");
    EXPECT_THAT(heardNext("04:00"), IsEmpty());
}

TEST_F(Outlasting, ALaneStaysUnderACauseThatFailsAgain) {
    begin();
    fails("02:00", "export");
    fails("02:10", "report");
    EXPECT_THAT(heardNext("03:00"), ElementsAre("02:00 opened export failed +1"));
}

TEST_F(Outlasting, ALaneThatFailedAgainWhileNobodyWasSendingIsToldAsOver) {
    begin();
    until("01:25");
    downUntil("03:15");
    fails("02:10", "report");
    succeeds("03:10", "report");
    EXPECT_THAT(heardNext("03:30"), ElementsAre("03:15 closed report recovered"));
}

TEST_F(Outlasting, AnEscalationWaitsForTheNextChanceToo) {
    route("[{to: ops, escalate: {after: 30m, to: pager}}]");
    begin();
    fails("02:10", "report");
    EXPECT_THAT(heard("02:30", "pager"), ElementsAre("02:10 opened report failed"));
}

TEST_F(Sending, ALaneUnderASourceIsNotSentWhenAPollShowsThatItMissedARunMeanwhile) {
    declare("source/ci", R"("every":"1d")");
    declare("build", R"("cron":"0 * * * *","source":"source/ci")");
    const auto poll = [&](const char* time) {
        succeeds(time, "source/ci");
        add(Mark{EventKind::Seen, "build", at(time)});
    };
    succeeds("01:00", "build");
    poll("01:15");
    fails("01:50", "source/ci");
    poll("02:30");
    succeeds("03:00", "build");
    poll("03:05");
    EXPECT_THAT(heard("03:30"),
                ElementsAre("01:50 opened source/ci failed", "02:10 changed source/ci failed +1",
                            "02:30 closed source/ci recovered +1"));
}

TEST_F(Sending, WhatNeedsALaneUnderAnOutageIsListedThereAndALaneThatStaysAwayIsSentAfterItsNextChance) {
    declare("export", R"("cron":"0 * * * *","maxRuntime":"20m")");
    declare("report", R"("every":"1d","needs":["export"])");
    report("01:00", "export", Outcome::Success, "ping");
    until("02:00");
    add(stillgreen::Run{.lane = "export", .id = "cut", .startedAt = at("02:00"), .via = "ping"});
    downUntil("02:30");
    add(Outage{at("02:05"), at("02:30")});
    fails("02:40", "report");
    EXPECT_THAT(heard("03:30"),
                ElementsAre("02:30 opened outage unobserved +1", "02:40 changed outage unobserved +1",
                            "03:10 opened export unobserved +1, closed outage changed"));
}

struct OnHosts : Sending {
    void ranOn(const std::string& host, const std::string& lane, std::string_view time) {
        if (now < at(time))
            until(time);
        add(stillgreen::Run{.lane = lane, .endedAt = at(time), .outcome = Outcome::Success, .host = host});
    }
    /// A lane that is due at that minute of each hour, and last ran on `db1` after 01:00.
    void hourly(const std::string& lane, int minute) {
        declare(lane, fmt::format(R"("cron":"{} * * * *")", minute));
        lastRuns.emplace(fmt::format("01:{:02}", minute), lane);
    }
    void dieAfterLastRuns() {
        for (const auto& [time, lane] : lastRuns)
            ranOn("db1", lane, time);
    }
    const Message& message(std::size_t index) { return inboxes["ops"].accepted.at(index).second; }

    std::multimap<std::string, std::string> lastRuns;
};

TEST_F(OnHosts, LanesThatFallDueMinutesApartAreOneMessageThatNamesTheHostAndALaterOneJoinsIt) {
    hourly("a", 0);
    hourly("b", 3);
    hourly("c", 10);
    hourly("d", 25);
    dieAfterLastRuns();
    until("01:30");
    downUntil("02:05");
    for (const char* lane : {"a", "b", "c"})
        ranOn("db1", lane, "02:45");
    ranOn("db1", "d", "02:50");
    ASSERT_THAT(heard("02:55"),
                ElementsAre("02:20 opened a missed, opened b missed, opened c missed",
                            "02:35 opened d missed", HasSubstr("closed c"), HasSubstr("closed d")));
    EXPECT_EQ(notify::titleOf(message(0)), "Host db1 is silent. 3 incidents opened: a, b and c");
    EXPECT_THAT(message(0).notices[0].text,
                HasSubstr("The host db1 may be down: 3 of its lanes are missing"));
    EXPECT_EQ(message(1).notices[0].thread, message(0).id);
    EXPECT_FALSE(message(2).notices.back().endsThread);
    EXPECT_TRUE(message(3).notices.back().endsThread);
}

TEST_F(OnHosts, AHostThatStillReportsIsNotNamedAndDelaysNothing) {
    hourly("a", 0);
    hourly("alive", 5);
    hourly("b", 3);
    dieAfterLastRuns();
    ranOn("db1", "alive", "02:05");
    ASSERT_THAT(heard("02:30"), ElementsAre("02:10 opened a missed", "02:13 opened b missed"));
    EXPECT_THAT(message(1).notices[0].text, Not(HasSubstr("host")));
}

TEST_F(OnHosts, TheWaitForTheOtherLanesEndsWhenTheHostIsHeardFrom) {
    hourly("a", 0);
    hourly("b", 8);
    hourly("c", 9);
    dieAfterLastRuns();
    ranOn("db1", "b", "02:12");
    EXPECT_THAT(heard("02:15"), ElementsAre("02:12 opened a missed"));
}

TEST_F(OnHosts, ARouteWithNoWaitWaitsForNoOtherLane) {
    route("[{to: ops, wait: 0s}]");
    hourly("a", 0);
    hourly("b", 3);
    dieAfterLastRuns();
    ASSERT_THAT(heard("02:30"), ElementsAre("02:10 opened a missed", "02:13 opened b missed"));
    EXPECT_THAT(notify::titleOf(message(1)), HasSubstr("its host db1 is silent"));
}

TEST_F(OnHosts, LanesThatAreJudgedByHostNameTheOneThatDiedAndNotTheLastToRun) {
    declare("a", R"("cron":"0 * * * *","hosts":"each")");
    declare("b", R"("cron":"4 * * * *","hosts":["db1","db2"])");
    for (const char* host : {"db1", "db2"})
        ranOn(host, "a", "01:00");
    for (const char* host : {"db1", "db2"})
        ranOn(host, "b", "01:04");
    ranOn("db2", "a", "02:00");
    ranOn("db2", "b", "02:04");
    ASSERT_THAT(heard("02:30"), ElementsAre("02:14 opened a missed, opened b missed"));
    EXPECT_THAT(notify::titleOf(message(0)), testing::StartsWith("Host db1 is silent."));
}

TEST_F(Sending, OutsideItsHoursARouteHoldsAllButAnEscalationAndHoldsUpNothing) {
    route("[{match: {lane: 'low*'}, to: ops, hours: '08:00-18:00', escalate: {after: 4h, to: pager}},"
          " {match: {lane: high}, to: ops, remind: 0s}]");
    fails("01:00", "low-brief");
    succeeds("01:10", "low-brief");
    fails("02:00", "low-long");
    fails("03:00", "high");
    EXPECT_THAT(heard("09:00"), ElementsAre("03:00 opened high failed",
                                            "08:00 opened low-long failed, closed low-brief recovered"));
    EXPECT_THAT(heard("09:00", "pager"), ElementsAre("06:00 opened low-long failed"));
}

TEST_F(Sending, ACorrectionWaitsForTheHoursThoughItsLaneWasNeverDeclared) {
    route("[{to: ops, hours: [01:00-03:00, 08:00-09:00], remind: 0s}]");
    until("01:00");
    stillgreen::Run run{.lane = "job", .id = "r1", .startedAt = at("01:00")};
    add(run);
    until("04:00");
    run.endedAt = at("01:05");
    run.outcome = Outcome::Success;
    add(run);
    EXPECT_THAT(heard("09:00"), ElementsAre("02:00 opened job hung", "08:00 closed job corrected"));
}

TEST_F(Sending, AHeldFailureIsToldThoughItsRecoveryIsReportedHoursLate) {
    route("[{to: ops, hours: '08:00-18:00'}]");
    fails("01:00");
    until("06:00");
    sender.reset();
    succeeds("01:10");
    EXPECT_THAT(heard("09:00"), ElementsAre("08:00 closed job recovered"));
}

TEST_F(Sending, TroubleThatOutlastedTheNewsOfItsRecoveryIsToldThoughItIsOverByThen) {
    route("[{to: ops, hours: [01:00-03:00, 08:00-09:00], wait: 0s}]");
    fails("01:00");
    succeeds("01:10");
    until("04:00");
    fails("01:10");
    succeeds("05:00");
    EXPECT_THAT(heard("09:00"), ElementsAre("01:00 opened job failed", "01:10 closed job recovered",
                                            "08:00 closed job recovered"));
}

TEST_F(Sending, AHeldCauseDoesNotHoldWhatNeedsIt) {
    route("[{match: {lane: low}, to: ops, hours: '08:00-18:00', remind: 0s}, {match: {lane: high}, to: ops, "
          "remind: 0s}]");
    declare("low");
    declare("high", R"("needs":["low"])");
    fails("01:00", "low");
    fails("02:00", "high");
    EXPECT_THAT(heard("09:00"), ElementsAre("02:00 opened high failed", "08:00 opened low failed"));
}

TEST_F(Sending, WhatEndsOnFridayEveningIsToldOnceAfterALongWeekend) {
    add(HolidayList{"office", at("00:00"), {orRefuse(parseDay("2026-08-03"))}});
    route(
        "[{match: {lane: 'low*'}, to: ops, hours: Mon-Fri 08:00-18:00, tz: Europe/Berlin, holidays: office},"
        " {match: {lane: high}, to: ops}]");
    downUntil("2026-07-31T15:00Z");
    fails("2026-07-31T15:10Z", "low-told");
    fails("2026-07-31T17:00Z", "low");
    for (const char* lane : {"low", "low-told"})
        succeeds("2026-07-31T17:30Z", lane);
    fails("2026-07-31T18:00Z", "high");
    succeeds("2026-07-31T18:10Z", "high");
    until("2026-07-31T20:00Z");
    for (const char* time : {"2026-08-01T12:00Z", "2026-08-03T07:00Z", "2026-08-04T05:00Z"}) {
        downUntil(time);
        until(now + 70min);
    }
    EXPECT_THAT(heard("2026-08-04T08:00Z"),
                ElementsAre("15:10 opened low-told failed", "18:00 opened high failed",
                            "18:10 closed high recovered",
                            "06:00 closed low-told recovered, closed low recovered"));
}

TEST_F(Sending, AReportIsSentOnceAndLateIfNobodyWasRunning) {
    route("[{to: []}]\nreports: [{cron: '0 * * * *', to: ops, name: hourly}, {cron: '0 2 * * *', to: ops, "
          "name: daily}]");
    declare("job");
    until("02:30");
    downUntil("01:50");
    until("02:40");
    downUntil("05:20");
    EXPECT_THAT(heard("05:50"), ElementsAre("01:00 closed hourly ", "02:00 closed hourly ",
                                            "02:00 closed daily ", "05:20 closed hourly "));
    const Notice& late = inboxes.at("ops").accepted.back().second.notices.front();
    EXPECT_EQ(late.openedAt, at("02:00"));
    EXPECT_EQ(late.closedAt, at("05:00"));
}

TEST_F(Sending, AReportByAClockThatWasDaysAheadNeitherSilencesNorRepeatsTheNext) {
    route("[{to: []}]\nreports: [{cron: '0 2 * * *', to: ops, name: daily}]");
    until("00:40");
    downUntil("2026-08-09T09:00Z");
    until(now + 1min);
    downUntil("01:00");
    EXPECT_THAT(heard("02:05"), ElementsAre("09:00 closed daily ", "02:00 closed daily "));
}

TEST_F(Sending, OneOfTwoSendsAndTheOtherTakesOver) {
    fails("01:00");
    until("01:10");
    notify::Sender other(ledger, settings);
    EXPECT_FALSE(orRefuse(other.step(now)).isSender);
    sender.reset();
    EXPECT_TRUE(orRefuse(other.step(now + 2s)).isSender);
    EXPECT_THAT(heard("01:20"), ElementsAre("01:00 opened job failed"));
}

TEST_F(Sending, RunsThatTheLedgerLosesInTheMiddleOfAStepAreNotCalledMissed) {
    // The sender stores a channel's answer after it has read the feed, and before it reads the lanes.
    std::function<void(Store&)> meanwhile;
    const std::thread::id stepper = std::this_thread::get_id();
    const ScopedVariable stateHome("XDG_STATE_HOME", box.path("state"));
    sender.emplace(ledger.writingOnlyIf([&](Store& store) {
        if (std::this_thread::get_id() == stepper && meanwhile)
            std::exchange(meanwhile, {})(store);
    }),
                   settings);
    sender->keepBookmark(true);
    declare("job", R"("every":"10m","grace":"1m")");
    succeeds("00:31");
    until("00:32");
    const Ledger backup(box.path("backup.db"));
    orRefuse(ledger.backUp(backup.path()));
    for (const char* time : {"00:40", "00:50", "01:00"})
        succeeds(time);
    add(stillgreen::Run{.lane = "other", .endedAt = at("00:59")});
    orRefuse(sender->step(now));
    sender->awaitAttempts(1min);
    add(stillgreen::Run{.lane = "job", .endedAt = now + tick, .outcome = Outcome::Success});
    meanwhile = [&](Store& store) {
        store.clear();
        orRefuse(backup.transact(Store::Access::Read, [&](Store& earlier) { copyEvents(earlier, store); }));
    };
    now += 2s;
    EXPECT_THAT(heard("01:05"), testing::Each(Not(HasSubstr("missed"))));
    EXPECT_FALSE(meanwhile);
    sender.reset();
}

} // namespace
} // namespace stillgreen
