#include "app/notify/message_text.h"
#include "app/notify/sender.h"
#include "app/storage/retention.h"
#include "app/workspace/incident_reading.h"
#include "snapshots/documents/yaml.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

using notify::Reply;

/// The real sender on a real ledger, with a clock that the test turns and channels that only listen.
struct Sending : testing::Test {
    struct Inbox {
        std::function<Reply()> answer = [] { return Reply{Reply::Kind::Accepted}; };
        std::vector<std::pair<Instant, Message>> attempts;
        std::vector<std::pair<Instant, Message>> accepted;

        Reply take(const notify::Attempt& attempt) {
            Reply reply = answer();
            attempts.emplace_back(attempt.now, attempt.message);
            if (reply.kind == Reply::Kind::Accepted)
                accepted.emplace_back(attempt.now, attempt.message);
            return reply;
        }
    };

    Sandbox box;
    Ledger ledger{box.path("ledger.db")};
    Instant now = at("00:30");
    std::map<std::string, Inbox> inboxes{{"ops", {}}, {"pager", {}}};
    /// If there are any, `pager` sends each message in parts, to the inboxes of these names.
    std::vector<std::string> mailboxes;
    std::shared_ptr<const notify::Settings> settings;
    std::optional<notify::Sender> sender;

    void SetUp() override {
        orRefuse(ledger.append({Outage{at("00:00"), at("00:01")}}, later()));
        route("[{to: ops}]");
    }

    Reply sendToMailboxes(const notify::Attempt& attempt) {
        Reply whole{Reply::Kind::Unfinished};
        notify::Parts parts{attempt.resumption.parts.accepted};
        for (const std::string& name : mailboxes) {
            if (!attempt.resumption.isOwed(name))
                continue;
            if (attempt.resumption.blocked.contains(name)) {
                parts.deferred.insert(name);
            } else if (const Reply reply = inboxes.at(name).take(attempt);
                       reply.kind == Reply::Kind::Accepted) {
                parts.accepted.insert(name);
            } else {
                parts.deferred.insert(name);
                whole = reply;
            }
        }
        whole.kind = parts.deferred.empty() ? Reply::Kind::Accepted : whole.kind;
        whole.parts = parts;
        return whole;
    }

    void useMailboxes(std::vector<std::string> names) {
        mailboxes = std::move(names);
        inboxes = {{"ops", {}}};
        for (const std::string& name : mailboxes.empty() ? std::vector<std::string>{"pager"} : mailboxes)
            inboxes[name];
    }

    void route(const std::string& routes) {
        notify::Settings read;
        orRefuse(yaml::decodeFile(
            "config.yaml",
            "channels: {ops: {kind: command, run: x}, pager: {kind: command, run: x}}\nroutes: " + routes,
            [&](const json::Value& root) { read = notify::Settings::read(root); }));
        for (notify::Channel& channel : read.channels)
            channel.send = [this, name = channel.name](const notify::Attempt& attempt) {
                return name == "pager" && !mailboxes.empty() ? sendToMailboxes(attempt)
                                                             : inboxes.at(name).take(attempt);
            };
        settings = std::make_shared<notify::Settings>(std::move(read));
        if (sender)
            sender->configure(settings);
    }

    void answer(const std::string& channel, const Reply& reply) {
        inboxes.at(channel).answer = [reply] { return reply; };
    }

    /// Has a sender run until then, waking when it asks to and at least each minute.
    void until(Instant time) {
        if (!sender)
            sender.emplace(ledger, settings);
        for (bool isBusy = true; isBusy || now < time;) {
            const notify::Sender::Progress progress = orRefuse(sender->step(now));
            sender->awaitAttempts(1min);
            isBusy = progress.isBusy;
            now = isBusy ? now + tick : std::max(now + tick, std::min({progress.wakeAt, now + 1min, time}));
        }
    }
    void until(std::string_view time) { until(at(time)); }

    void downUntil(std::string_view time) {
        sender.reset();
        now = at(time);
    }

    void add(const Event& event) const { orRefuse(ledger.append({event}, later())); }

    void declare(const std::string& id, const std::string& more = R"("every":"1d")") {
        box.must(
            {"import", "--db", box.path("ledger.db"),
             box.write("lane.jsonl",
                       fmt::format(R"({{"type":"lane","id":"{}","at":"2026-07-28T00:30Z",{}}})", id, more))});
    }

    void report(std::string_view time, const std::string& lane, Outcome outcome, const char* via = "") {
        if (now < at(time))
            until(time);
        add(stillgreen::Run{.lane = lane, .endedAt = at(time), .outcome = outcome, .via = via});
    }
    void fails(std::string_view time, const std::string& lane = "job") {
        report(time, lane, Outcome::Failed);
    }
    void succeeds(std::string_view time, const std::string& lane = "job") {
        report(time, lane, Outcome::Success);
    }

    /// For each accepted message: `01:00 opened job failed, closed other recovered`.
    std::vector<std::string> heard(std::string_view time, const std::string& channel = "ops") {
        until(time);
        std::vector<std::string> briefs;
        for (const auto& [instant, message] : inboxes.at(channel).accepted) {
            std::vector<std::string> changes;
            for (const Notice& notice : message.notices)
                changes.push_back(
                    fmt::format("{} {} {}{}", nameOf(notice.kind), notice.subject,
                                notice.closedBy.empty() ? notice.reason : notice.closedBy,
                                notice.caused.empty() ? "" : fmt::format(" +{}", notice.caused.size())));
            briefs.push_back(
                fmt::format("{} {}", formatInstant(instant).substr(11, 5), fmt::join(changes, ", ")));
        }
        return briefs;
    }
};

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
    ::setenv("XDG_STATE_HOME", box.path("state").c_str(), 1);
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
    ::unsetenv("XDG_STATE_HOME");
}

/// Generated histories arrive late and out of order, while receivers, the sender and the clock all misbehave.
struct SendingUnderFaults : Sending {
    std::mt19937 random;
    std::atomic<int> faults = 0;

    static int below(int limit, std::mt19937& dice) {
        return std::uniform_int_distribution(0, limit - 1)(dice);
    }
    bool chance(int inHowMany) { return below(inHowMany, random) == 0; }

    /// A failure may be a time-out that came after the message had been taken, so each attempt counts as
    /// seen.
    void misbehave(Inbox& inbox) {
        inbox = {[this, dice = std::mt19937(random())]() mutable {
            const auto kind = static_cast<Reply::Kind>(std::min(below(6, dice), 3));
            faults += kind != Reply::Kind::Accepted ? 1 : 0;
            return Reply{kind, "fault", kind == Reply::Kind::SlowDown ? 1min * below(30, dice) : 0min};
        }};
    }

    void live(const std::vector<Event>& events) {
        std::multimap<Instant, Event> arrivals;
        for (const Event& event : events)
            arrivals.emplace(instantOf(event) + (chance(4) ? 1min * below(30, random) : 0min), event);
        for (now = at("00:00"); now < at("14:00"); now += 1s * below(400, random)) {
            for (; !arrivals.empty() && arrivals.begin()->first <= now; arrivals.erase(arrivals.begin()))
                add(arrivals.begin()->second);
            // The sender dies between steps, and so also between a receiver's answer and the record of it.
            if (!sender || chance(12)) {
                sender.emplace(ledger, settings);
                ++faults;
            }
            if (chance(60)) {
                now += chance(2) ? -20min : 2h;
                ++faults;
                continue;
            }
            orRefuse(sender->step(now));
            sender->awaitAttempts(1min);
        }
        for (const auto& [instant, event] : arrivals)
            add(event);
    }

    /// Whether it takes evidence that may have arrived over an hour after its end, which makes it history.
    static bool cameToLightLate(const Incident& incident, std::vector<Event> events) {
        std::erase_if(events,
                      [&](const Event& event) { return instantOf(event) > incident.closedAt + 30min; });
        for (const LaneIncidents& found :
             incidentsOf(orRefuse(fleetFrom(events)), distantPast, incident.closedAt))
            for (const Incident& known : found.incidents)
                if (known.lane == incident.lane && known.closedAt > incident.openedAt)
                    return false;
        return true;
    }

    /// Repeats are of the newest message alone, and each incident opens once before it closes once.
    static std::vector<Notice> noticesInOrder(const Inbox& inbox, const std::string& history) {
        std::vector<Notice> notices;
        std::set<std::string> seen;
        std::set<std::string> open;
        std::string last;
        for (const auto& [instant, message] : inbox.attempts) {
            if (std::exchange(last, eventLine(message)) == eventLine(message))
                continue;
            require(seen.insert(message.id).second, "a repeat differs, or is out of order\n" + history);
            notices.insert(notices.end(), message.notices.begin(), message.notices.end());
            for (const Notice& notice : message.notices)
                require(notice.kind == NoticeKind::Opened ? open.insert(notice.incident).second
                        : notice.kind == NoticeKind::Closed
                            ? open.erase(notice.incident) == 1 || notice.thread == message.id
                            : open.contains(notice.incident),
                        "out of turn: " + notice.headline + '\n' + history);
        }
        require(open.empty(), "an opening has no closing\n" + history);
        for (const auto& [instant, message] : inbox.accepted)
            seen.erase(message.id);
        require(seen.empty(), "a message was given up\n" + history);
        return notices;
    }

    void requireWithinHours(const Inbox& inbox, const std::string& history) const {
        if (settings->routes.empty() || !settings->routes.front().hours)
            return;
        const notify::Route& route = settings->routes.front();
        for (const auto& [instant, message] : inbox.attempts)
            for (const Notice& notice : message.notices)
                require(notice.topic != Topic::Lane || !route.lanes.matches(notice.subject, {}) ||
                            route.hours->openingFrom(message.at, {}) == message.at,
                        "outside the hours: " + notice.headline + '\n' + history);
    }

    /// The reports' periods follow one another with no gap and no overlap, up to the last due time.
    void requireEveryPeriodOnce(const std::vector<Notice>& notices, const std::string& history) const {
        std::optional<Instant> end;
        for (const Notice& notice : notices) {
            if (notice.topic != Topic::Report)
                continue;
            require(notice.openedAt == end.value_or(notice.openedAt),
                    "a period is missing or repeated\n" + history);
            end = notice.closedAt;
        }
        require(end == settings->reports.front().schedule.before(now),
                "the last report is missing\n" + history);
    }
};

TEST_F(SendingUnderFaults, EveryIncidentIsToldAndClosedInOrderAndARepeatIsTheSame) {
    int cases = 0;
    checkProperty(60, [&] {
        std::vector<Event> events = anyEvents();
        random.seed(anyInt(0, 1'000'000));
        sender.reset();
        ledger = Ledger(box.path(fmt::format("{}.db", ++cases)));
        ledger.engine().keepConnections(true);
        add(LogLine{"first", at("00:00"), "so that the ledger exists"});
        useMailboxes(chance(2) ? std::vector<std::string>{"a", "b", "c"} : std::vector<std::string>());
        const auto routes = anyOf<std::string>(
            {"[]", "[{to: [ops, pager], wait: 0s, remind: 1h}]", "[{to: [ops, pager], wait: 10m}]",
             "[{to: [ops, pager], hours: [03:00-04:00, 09:00-09:20, 13:00-00:00]}]",
             "[{match: {lane: lane-1}, to: [ops, pager], hours: 13:00-00:00}]"});
        const bool hasReports = chance(2);
        route(routes + (hasReports ? "\nreports: [{cron: '0 */3 * * *', to: [ops, pager]}]" : ""));
        for (auto& [name, inbox] : inboxes)
            misbehave(inbox);
        live(events);

        for (const auto& [name, inbox] : inboxes)
            answer(name, {Reply::Kind::Accepted});
        const Fleet fleet = orRefuse(fleetFrom(events));
        for (const LanePointer& lane : fleet.lanes)
            add(Mark{EventKind::Retire, lane->id(), now});
        until(now + 75min);

        for (const auto& [name, inbox] : inboxes) {
            const std::vector<Notice> notices = noticesInOrder(inbox, linesOf(events));
            requireWithinHours(inbox, linesOf(events));
            if (hasReports)
                requireEveryPeriodOnce(notices, linesOf(events));
            for (const LaneIncidents& found :
                 orRefuse(readIncidents(Workspace::of(ledger), distantPast, now, {}, true))) {
                for (const Incident& incident : found.incidents) {
                    const auto tellsOfIt = [&](const Notice& notice) {
                        // Late evidence may split an incident that was told of, and its closing then names
                        // the last part.
                        if (notice.subject == incident.lane && notice.openedAt == incident.openedAt)
                            return true;
                        return notice.kind == NoticeKind::Closed && notice.openedAt <= incident.closedAt &&
                               notice.closedAt >= incident.openedAt &&
                               (notice.subject == incident.lane || notice.subject == incident.causedBy ||
                                (incident.causedByOutage && notice.topic == Topic::Outage));
                    };
                    require(incident.lane == notify::laneOfChannel(name == "ops" ? name : "pager") ||
                                std::ranges::any_of(notices, tellsOfIt) || cameToLightLate(incident, events),
                            fmt::format("{} never heard of {} at {}\n{}\n{}", name, incident.lane,
                                        formatInstant(incident.openedAt), routes, linesOf(events)));
                }
            }
        }
    });
    std::printf("%d faults in %d histories\n", faults.load(), cases);
    EXPECT_GT(faults, 1000);
}

TEST_F(SendingUnderFaults, ADependantIsSentWhenItHasHadItsChanceAndNoSoonerWheneverTheSenderRestarts) {
    enum class Fate { Recovers, FailsAgain, StaysAway };
    int cases = 0;
    checkProperty(15, [&] {
        random.seed(anyInt(0, 1'000'000));
        sender.reset();
        inboxes.at("ops") = {};
        ledger = Ledger(box.path(fmt::format("{}.db", ++cases)));
        ledger.engine().keepConnections(true);
        route("[{to: ops, wait: 0s, remind: 0s}]");
        const auto fate = static_cast<Fate>(below(3, random));
        const Duration period = 1min * (30 + below(150, random));
        const Duration grace = 1min * (1 + below(20, random));
        const Instant failedAt = now = at("01:00");
        const Instant dueAt = failedAt + period;
        const auto run = [&](const char* lane, Instant time, Outcome outcome) {
            for (; now + 20min < time; sender.reset())
                until(now + 1min * (1 + below(20, random)));
            until(time);
            add(stillgreen::Run{.lane = lane, .endedAt = time, .outcome = outcome});
        };
        add(Declaration{
            "report", at("00:55"),
            orRefuse(WrittenSettings{{.grace = grace, .needs = {"export"}}, {.every = period}}.parsed())});
        add(stillgreen::Run{.lane = "export", .endedAt = failedAt - 1min, .outcome = Outcome::Failed});
        run("report", failedAt, Outcome::Failed);
        run("export", failedAt + 1min * (1 + below(28, random)), Outcome::Success);
        run(fate == Fate::StaysAway ? "other" : "report", dueAt,
            fate == Fate::FailsAgain ? Outcome::Failed : Outcome::Success);
        until(dueAt + grace + 2min);

        std::vector<Instant> sent;
        for (const auto& [instant, message] : inboxes.at("ops").accepted)
            if (std::ranges::count(message.notices, "report", &Notice::subject) > 0)
                sent.emplace_back(std::chrono::floor<std::chrono::minutes>(instant));
        std::vector<Instant> expected;
        if (fate != Fate::Recovers)
            expected.push_back(fate == Fate::FailsAgain ? dueAt : dueAt + grace);
        require(sent == expected, fmt::format("sent {} times, with fate {} at {}", sent.size(),
                                              static_cast<int>(fate), formatInstant(dueAt)));
    });
}

} // namespace
} // namespace stillgreen
