#include "app/present/history.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>

#include <filesystem>

namespace stillgreen {
namespace {

struct AnyLedger : OnEachEngine {
    Result<Appended> addRun(Instant end) const {
        return ledger.append({stillgreen::Run{.lane = "job", .endedAt = end, .outcome = Outcome::Success}},
                             later());
    }
};

INSTANTIATE_TEST_SUITE_P(, AnyLedger, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

/// In any order and in several transactions, as events really arrive.
Ledger ledgerOf(std::vector<Event> events, Ledger ledger) {
    shuffle(events);
    // A lane can only name a list of holidays that the ledger has.
    if (const auto list = std::ranges::find(events, EventKind::Holidays, kindOf); list != events.end())
        std::iter_swap(events.begin(), list);
    for (auto first = events.begin(); first != events.end();) {
        const auto last = first + std::min<std::ptrdiff_t>(anyInt(1, 25), events.end() - first);
        orRefuse(ledger.append({first, last}, later()));
        first = last;
    }
    return ledger;
}

TEST_P(AnyLedger, AnswersAsTheWholeListOfEventsDoes) {
    checkProperty(60, [&] {
        const std::vector<Event> events = withAnyCalendars(anyEvents());
        ledger = ledgerOf(events, fresh());
        const Workspace file = opened(linesOf(events));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 25min)
            require(statusText(Workspace::of(ledger), asOf) == statusText(file, asOf),
                    formatInstant(asOf) + "\n" + linesOf(events));

        const Instant from = anyMoment();
        const auto changes = [&](const Workspace& workspace) {
            std::vector<std::vector<LaneChange>> all;
            for (const LaneHistory& lane : orRefuse(historyOf(workspace, from, {from + 3h})).lanes)
                all.push_back(lane.changes);
            return all;
        };
        require(changes(Workspace::of(ledger)) == changes(file), "the same history\n" + linesOf(events));
        require(orRefuse(ledger.append(events, later())).stored == 0, "nothing is stored twice");
        require(orRefuse(ledger.examine(later())).store.faults.empty(), "the index is whole");
    });
}

TEST_P(AnyLedger, TheOnlyHostThatMustReportDoesNotMendAFailureThatNamesNoHost) {
    Declaration declared{
        "job", at("00:00"), {.schedule = orRefuse(Schedule::from({.cron = {"30 0 * * *"}}))}};
    declared.settings.hosts.rule = Hosts::Rule::Each;
    const stillgreen::Run failed{.lane = "job", .endedAt = at("00:35"), .outcome = Outcome::Failed};
    const stillgreen::Run succeeded{
        .lane = "job", .endedAt = at("01:35"), .outcome = Outcome::Success, .host = "db1"};
    orRefuse(ledger.append({declared, failed, succeeded}, later()));
    EXPECT_EQ(pick(statusText(Workspace::of(ledger), at("02:00")), {"/lanes/0/reason"}), "failed");
}

TEST_P(AnyLedger, PolledLanesAreJudgedAlikeByALedgerAFileAHistoryAndAnExport) {
    checkProperty(30, [&] {
        const std::vector<Event> events = anyPolledEvents();
        ledger = ledgerOf(events, fresh());
        const Workspace file = opened(linesOf(events));
        const History history = orRefuse(historyOf(file, at("00:00"), {at("14:00")}));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 25min) {
            const std::string where = formatInstant(asOf) + "\n" + linesOf(events);
            const std::string status = statusText(file, asOf);
            require(statusText(Workspace::of(ledger), asOf) == status, where);
            require(pick(statusText(opened(orRefuse(exportSnapshot(file, {asOf}))), asOf),
                         {"/lanes/*/state"}) == pick(status, {"/lanes/*/state"}),
                    "the export at " + where);
            for (const LaneHistory& lane : history.lanes) {
                const auto later = std::ranges::upper_bound(lane.changes, asOf, {}, &LaneChange::at);
                require(!lane.lane->existsAt(asOf) ||
                            std::prev(later)->reason == judge(*lane.lane, asOf).reason,
                        "the history at " + where);
            }
        }
    });
}

TEST_P(AnyLedger, RenamingALaneChangesNoAnswerButItsId) {
    checkProperty(30, [&] {
        std::vector<Event> events = anyEvents();
        const Workspace before = opened(linesOf(events));
        const auto fleet = orRefuse(before.fleet({later(), later()}));
        if (fleet->lanes.empty())
            return;
        // The new id sorts where the old one did.
        const std::string id = fleet->lanes[anyInt(0, static_cast<int>(fleet->lanes.size()) - 1)]->id();
        events.emplace_back(Rename{id, id + "-renamed", anyMoment()});
        ledger = ledgerOf(events, fresh());
        const Workspace file = opened(linesOf(events));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 55min) {
            const std::string after = statusText(file, asOf);
            require(statusText(Workspace::of(ledger), asOf) == after &&
                        pick(after, {"/holdsUntil", "/lanes/*/reason"}) ==
                            pick(statusText(before, asOf), {"/holdsUntil", "/lanes/*/reason"}),
                    formatInstant(asOf) + "\n" + linesOf(events));
        }
    });
}

TEST_P(AnyLedger, PruningThenDumpingChangesNoLaterAnswer) {
    checkProperty(60, [&] {
        const std::vector<Event> events = withAnyCalendars(anyEvents());
        ledger = ledgerOf(events, fresh());
        const Instant horizon = anyMoment();
        const Pruned pruned = orRefuse(ledger.prune({.horizon = {horizon}}));
        const Workspace whole = opened(linesOf(events));
        const Workspace dumped = opened(dumpOf(ledger));
        // How many receipts supersede a dashboard is in the text too, so it is compared as well.
        for (Instant asOf = horizon; asOf < at("14:00"); asOf += 35min)
            require(statusText(Workspace::of(ledger), asOf) == statusText(whole, asOf) &&
                        statusText(dumped, asOf) == statusText(whole, asOf),
                    formatInstant(horizon) + " " + formatInstant(asOf) + "\n" + linesOf(events));
        if (pruned.count(EventKind::Run) + pruned.count(EventKind::Dashboard) > 0)
            require(problemOf(statusOf(dumped, {horizon - tick})).code == ProblemCode::Pruned,
                    "unverifiable before the horizon");
    });
}

TEST_P(AnyLedger, ARhythmIsTheSameFromALedgerAndAfterPruning) {
    checkProperty(15, [&] {
        const std::vector<Event> events = anyLongEvents();
        const Instant end = at("00:00") + std::chrono::days(longHistoryDays + 10);
        ledger = fresh();
        orRefuse(ledger.append(events, end));
        const Workspace whole = opened(linesOf(events));
        const Instant horizon = at("12:00") + std::chrono::days(anyInt(0, longHistoryDays));
        for (Instant asOf = at("12:00"); asOf < end; asOf += 48h) {
            if (asOf >= horizon && asOf < horizon + 48h)
                orRefuse(ledger.prune({.horizon = {horizon}}));
            require(statusText(Workspace::of(ledger), asOf) == statusText(whole, asOf),
                    formatInstant(horizon) + " " + formatInstant(asOf) + "\n" + linesOf(events));
        }
    });
}

struct LedgerFile : AnyLedger {};

INSTANTIATE_TEST_SUITE_P(, LedgerFile, testing::Values("SQLite"),
                         [](const auto& engine) { return engine.param; });

TEST_P(LedgerFile, OnlyAWriteCreatesItAndOnlyItsOwnerReadsIt) {
    namespace fs = std::filesystem;
    EXPECT_EQ(problemOf(ledger.read({later(), later()})).code, ProblemCode::NoLedger);
    EXPECT_EQ(problemOf(ledger.prune({.horizon = {later()}})).code, ProblemCode::NoLedger);
    EXPECT_FALSE(box.has("data"));
    orRefuse(addRun(at("01:00")));
    EXPECT_EQ(fs::status(ledger.path()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_P(AnyLedger, StatusReadsAHandfulOfRunsHoweverLongTheHistory) {
    std::vector<Event> events{
        Declaration{"job", at("00:00"), {.schedule = orRefuse(Schedule::from({.every = 1min}))}}};
    for (int minute = 0; minute < 2000; ++minute)
        events.emplace_back(stillgreen::Run{.lane = "job",
                                            .endedAt = at("00:00") + minute * 1min,
                                            .outcome = minute == 0 ? Outcome::Success : Outcome::Failed});
    orRefuse(ledger.append(events, later()));
    for (const Instant asOf : {at("12:00"), later()}) {
        const Fleet fleet = orRefuse(ledger.read({asOf, asOf}));
        EXPECT_EQ(fleet.lanes.at(0)->runs().size(), 4U);
        EXPECT_EQ(fleet.lanes.at(0)->lastSuccessBy(asOf)->endedAt, at("00:00"));
    }
    EXPECT_EQ(orRefuse(ledger.prune({.horizon = {later()}})).count(EventKind::Run), 1996U);
}

TEST_P(AnyLedger, AnUndeclaredLaneKeepsAFailureAmongManyHostsSuccesses) {
    std::vector<Event> events;
    for (int host = 0; host < 12; ++host)
        events.emplace_back(stillgreen::Run{.lane = "job",
                                            .endedAt = at("02:00") + host * 1min,
                                            .outcome = host == 0 ? Outcome::Failed : Outcome::Success,
                                            .host = std::to_string(host)});
    orRefuse(ledger.append(events, later()));
    EXPECT_EQ(pick(statusText(Workspace::of(ledger), at("09:00")), {"/lanes/*/reason"}), "failed");
}

TEST_P(AnyLedger, ARefusedEventTakesItsWholeBatchWithIt) {
    orRefuse(ledger.append({Declaration{"job", at("00:00")}}, later()));
    const std::string before = dumpOf(ledger);
    const Mark pause{EventKind::Pause, "job", at("01:00")};
    EXPECT_EQ(
        problemOf(ledger.append({pause, Declaration{"job", at("00:00"), {.maySkip = true}}}, later())).code,
        ProblemCode::AmbiguousTie);
    EXPECT_EQ(problemOf(addRun(later() + 5min + tick)).code, ProblemCode::FutureEvent);
    EXPECT_EQ(dumpOf(ledger), before);
}

TEST_P(AnyLedger, AnUndatedDeclarationCountsOnlyIfItChangesSomething) {
    const auto declare = [&](Instant now, bool maySkip) {
        return orRefuse(ledger.append({Declaration{"job", now, {.maySkip = maySkip}, false}}, now)).stored;
    };
    EXPECT_EQ(declare(at("01:00"), false), 1U);
    EXPECT_EQ(declare(at("02:00"), false), 0U);
    EXPECT_EQ(declare(at("03:00"), true), 1U);
    orRefuse(ledger.append({Mark{EventKind::Retire, "job", at("04:00")}}, later()));
    EXPECT_EQ(declare(at("05:00"), true), 1U);
}

TEST_P(AnyLedger, KeepsAnyCharacterOfAName) {
    const std::string name("a\0'\"\\%é", 8);
    orRefuse(
        ledger.append({Declaration{name, at("00:00")}, stillgreen::Run{name, name, at("01:00")}}, later()));
    orRefuse(ledger.append({stillgreen::Run{name, name, {}, at("01:01"), Outcome::Success}}, later()));
    EXPECT_THAT(orRefuse(ledger.laneIds()), ElementsAre(name));
    EXPECT_EQ(orRefuse(ledger.read({later(), later()})).lane(name)->runs().size(), 1U);
}

TEST_P(AnyLedger, KeepsDecisionsCommitsAndApprovals) {
    box.environment = {{"STILLGREEN_DB", ledger.location()}};
    const std::string fact = box.ask({"fact", "add", "a", "is", "1"}, {"/id"});
    box.must({"decide", "lower", "x", "--on", fact.substr(0, 5)});
    box.must({"decide", "upper", "x", "--on", "lower"});
    box.must({"commit", "-m", "first"});
    EXPECT_EQ(box.run({"commit", "-m", "nothing"}).status, 2);
    box.must({"fact", "add", "a", "is", "2"});
    EXPECT_EQ(box.ask({"stale", "--since", "HEAD"}, {"/alerts/*/label", "/alerts/1/causes/0/newValue"}),
              "lower upper 2");
    const Sandbox::Arguments guard{"guard", "upper", "--policy", "require-approval", "--", "true"};
    box.must({"approve", box.ask(guard, {"/approvalId"})});
    box.must(guard);
    EXPECT_EQ(box.ask({"audit", "--verify"}, {"/ok", "/entries"}), "true 9");
}

TEST_P(LedgerFile, WhatIsNotOursOrIsNewerIsRefusedUntouched) {
    orRefuse(addRun(at("01:00")));
    ASSERT_EQ(box.shell("sqlite3 data/ledger.db 'PRAGMA user_version = 99' && sqlite3 data/other.db 'CREATE "
                        "TABLE t (x)'")
                  .status,
              0);
    box.write("data/notes.txt", std::string(2000, 'x'));
    const std::string before = box.shell("sha256sum data/*").out;
    EXPECT_EQ(problemOf(addRun(at("02:00"))).code, ProblemCode::UnsupportedVersion);
    EXPECT_THAT(problemOf(Ledger(box.path("data/other.db")).append({}, later())).message,
                HasSubstr("not a Stillgreen ledger"));
    EXPECT_THAT(problemOf(Ledger(box.path("data/notes.txt")).append({}, later())).message,
                HasSubstr("not a database"));
    EXPECT_EQ(box.shell("sha256sum data/*").out, before);
}

TEST_P(LedgerFile, AnswersAlikeWhetherAReportIsSpooledOrStored) {
    checkProperty(60, [&] {
        const std::vector<Event> events = anyEvents();
        std::vector<Event> stored;
        std::vector<Event> spooled;
        for (const Event& event : events)
            (kindOf(event) == EventKind::Run && oneIn(8) ? spooled : stored).push_back(event);
        ledger = fresh();
        orRefuse(ledger.append(stored, later()));
        for (const Event& event : spooled)
            orRefuse(ledger.spool(event));
        const Workspace file = opened(linesOf(events));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 55min)
            require(statusText(Workspace::of(ledger), asOf) == statusText(file, asOf),
                    formatInstant(asOf) + "\n" + linesOf(stored) + "and in the spool\n" + linesOf(spooled));
    });
}

TEST_P(LedgerFile, ASpooledSuccessOfARunThatFailedLongAgoIsNoNewSuccess) {
    stillgreen::Run retried{.lane = "job", .id = "r1", .endedAt = at("00:10"), .outcome = Outcome::Failed};
    orRefuse(ledger.append(
        {Declaration{"job", at("00:00"), {.schedule = orRefuse(Schedule::from({.every = 1h}))}}, retried},
        later()));
    for (Instant end = at("01:00"); end <= at("06:00"); end += 1h)
        orRefuse(addRun(end));
    retried.endedAt = at("09:00");
    retried.outcome = Outcome::Success;
    orRefuse(ledger.spool(retried));
    EXPECT_EQ(pick(statusText(Workspace::of(ledger), at("09:05")), {"/lanes/0/reason"}), "missed");
}

TEST_P(LedgerFile, IsNotCreatedByAReplacementThatFails) {
    EXPECT_FALSE(ledger.replaceWith(Ledger(box.path("absent.db")), {}, ""));
    EXPECT_EQ(problemOf(ledger.requireReadable()).code, ProblemCode::NoLedger);
}

} // namespace
} // namespace stillgreen
