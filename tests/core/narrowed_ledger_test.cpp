#include "app/workspace/search_index.h"
#include "core/base/text.h"
#include "core/ledger/entry_store.h"
#include "core/ledger/leases.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

struct NarrowedLedger : OnEachEngine {
    static std::vector<Event> parsed(std::initializer_list<std::string_view> lines) {
        std::vector<Event> events;
        for (const std::string_view line : lines)
            events.push_back(StoredEventDecoder().decode(0, line));
        return events;
    }

    static Declaration lane(std::string id, std::string_view time, std::vector<std::string> tags = {},
                            std::vector<std::string> needs = {}) {
        return {std::move(id), at(time), {.needs = std::move(needs), .tags = std::move(tags)}};
    }

    static stillgreen::Run ended(std::string id, std::string_view time, Outcome outcome) {
        return {.lane = std::move(id), .endedAt = at(time), .outcome = outcome};
    }

    static std::string dumped(const Ledger& from) {
        std::string lines;
        orRefuse(from.dump([&](std::string_view line) { lines.append(line) += '\n'; }));
        return lines;
    }

    static Ledger holding(std::vector<Event> events) {
        Ledger made = Ledger::inMemory();
        orRefuse(made.append(std::move(events), later()));
        return made;
    }

    void add(std::vector<Event> events) const { orRefuse(ledger.append(std::move(events), later())); }
    Ledger narrow() const { return orRefuse(ledger.narrowedTo({{"etl-*"}, {"etl"}})); }

    static std::string reasonsIn(const Assessment& assessment) {
        std::string text;
        for (const LaneVerdict& verdict : assessment.lanes)
            text += fmt::format("{} {}, ", verdict.lane->id(), nameOf(verdict.reason));
        return text + std::string(nameOf(assessment.standing));
    }

    static Assessment judged(const Ledger& from, Instant asOf, std::vector<std::string> lanes = {}) {
        return orRefuse(statusOf(Workspace::of(from), {asOf, asOf, std::move(lanes)})).assessment;
    }

    /// All that a Store gives about the lanes `ids`, without the sequences.
    static std::string rowsOf(Store& store, const std::vector<std::string>& ids) {
        std::string text;
        const auto event = [&](Sequence, std::string_view body) { text.append(body) += '\n'; };
        const auto run = [&](std::size_t request, const RunRow& row) {
            text += fmt::format("{} {} {}\n", request, row.id, formatInstant(row.anchor));
        };
        for (const KindRules& rules : eventKinds()) {
            store.eventsOfKind(rules.kind, event);
            store.lastEvents(rules.kind, 1, event);
            store.eventsAbout(rules.kind, ids, event);
            store.eventsInForce(rules.kind, ids, at("06:00"), never, event);
        }
        for (Sequence sequence = 1; sequence <= store.lastSequence(); ++sequence)
            text += store.bodyOf(sequence).value_or("");
        for (const std::string& id : ids) {
            store.eventsAt(std::array{EventKey{EventKind::Lane, id, at("00:00")}}, event);
            store.runsNamed(std::array{RunName{id, "0"}}, run);
            store.newestRuns(std::array{NewestRuns{id, Outcome::Success, never, 2}}, run);
            store.runsIn(std::array{RunWindow{id, distantPast}}, run);
        }
        store.someRunsEnded(ids, distantPast, never, 5, run);
        store.hostsOf(
            ids, [&](std::size_t index, std::string_view host) { text += fmt::format("{}{}", index, host); });
        return text + fmt::format("{} {}", fmt::join(store.lanesWithRuns({}), ","),
                                  fmt::join(store.lanesNeeding(ids), ","));
    }

    /// All that can be asked of a ledger about the lanes of `anyEvents`, and about others that may not exist.
    static std::string answersOf(const Ledger& asked) {
        const std::vector<std::string> ids{"constant", "lane-1",       "lane-2",
                                           "lane-3",   "other-lane-1", "other-lane-2"};
        const Workspace workspace = Workspace::of(asked);
        std::string text = dumped(asked);
        for (Instant asOf = at("01:00"); asOf < at("14:00"); asOf += 4h)
            text += statusText(workspace, asOf);
        for (const std::string& id : ids) {
            const auto status = statusOf(workspace, {later(), later(), {id}});
            text += status ? reasonsIn(status->assessment) : status.error().message + status.error().help;
            text += std::to_string(orRefuse(asked.runsSince(id, distantPast)).size());
            text += orRefuse(asked.renames()).currentId(id);
        }
        text += fmt::format("{} {} {} {}", fmt::join(orRefuse(asked.laneIds()), ","),
                            fmt::join(orRefuse(asked.lanesWithoutRuns()), ","),
                            fmt::join(orRefuse(asked.lanesNeeding(ids, true)), ","),
                            orRefuse(asked.aliases()).size());
        orRefuse(asked.engine().transact(Store::Access::Read, 5s,
                                         [&](Store& store) { text += rowsOf(store, ids); }));
        return text;
    }

    /// Generated lanes whose ids begin with `other-`, some of which need `lane-1`, and dashboards.
    static std::vector<Event> anyOtherEvents() {
        std::vector<Event> others;
        for (Event& event : anyEvents()) {
            const auto relabel = [](auto& content) {
                if constexpr (requires { content.lane; })
                    content.lane.insert(0, "other-");
            };
            std::visit(relabel, event);
            if (!std::holds_alternative<Outage>(event))
                others.push_back(std::move(event));
        }
        if (oneIn(2))
            others.emplace_back(Rename{"other-lane-1", "other-renamed", anyMoment()});
        if (oneIn(2))
            others.emplace_back(Alias{"other-lane-2", anyMoment(), {.system = "github"}});
        return others;
    }
};

INSTANTIATE_TEST_SUITE_P(, NarrowedLedger, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

struct NarrowedLedgerRules : NarrowedLedger {};

INSTANTIATE_TEST_SUITE_P(, NarrowedLedgerRules, testing::Values("SQLite"),
                         [](const auto& engine) { return engine.param; });

TEST_P(NarrowedLedgerRules, AnswersTheSameWhateverTheOtherLanesHold) {
    checkProperty(25, [&] {
        std::vector<Event> own = anyEvents();
        own.emplace_back(lane("constant", "00:05", {"etl"}));
        const auto answersBeside = [&](const std::vector<Event>& others) {
            const Ledger whole = holding(others);
            orRefuse(whole.append(own, later()));
            return answersOf(orRefuse(whole.narrowedTo({{"lane-?"}, {"etl"}})));
        };
        const std::vector<Event> others = anyOtherEvents();
        const std::string answers = answersBeside(others);
        require(answers == answersBeside({}), linesOf(own) + linesOf(others));
        require(contains(answers, "constant new"), "the tagged lane is there");
    });
}

TEST_P(NarrowedLedger, JudgesALaneAsTheWholeLedgerDoesAndNamesNothingThatItNeeds) {
    checkProperty(20, [&] {
        std::vector<Event> events = oneIn(2) ? anyEvents() : anyPolledEvents();
        events.emplace_back(Declaration{"lane-3", at("00:01"), {.needs = {"lane-2"}}});
        if (oneIn(2))
            events.emplace_back(Rename{"lane-2", "lane-2-renamed", anyMoment()});
        ledger = fresh();
        add(events);
        const Ledger narrowed = orRefuse(ledger.narrowedTo({{"lane-3"}}));
        const Workspace fromDump = opened(dumped(narrowed));
        std::string said = dumped(narrowed);
        for (Instant asOf = at("00:30"); asOf < at("14:00"); asOf += 95min) {
            const Assessment whole = judged(ledger, asOf, {"lane-3"});
            require(reasonsIn(judged(narrowed, asOf)) == reasonsIn(whole),
                    formatInstant(asOf) + '\n' + linesOf(events));
            require(orRefuse(statusOf(fromDump, {asOf, asOf})).assessment.standing != Standing::Healthy ||
                        whole.standing == Standing::Healthy,
                    "a dump is no greener at " + formatInstant(asOf) + '\n' + linesOf(events));
            said += statusText(Workspace::of(narrowed), asOf);
            said +=
                orRefuse(exportSnapshot(Workspace::of(narrowed), {asOf}).or_else([](const Problem& problem) {
                    return Result<std::string>(problem.message);
                }));
        }
        for (const char* name : {"lane-1", "lane-2", "source/s", "constant", "\"board\""})
            require(!contains(said, name), name + ('\n' + said));
    });
}

TEST_P(NarrowedLedger, RefusesEveryWriteThatReachesOutsideAndStoresNothing) {
    add({lane("payroll", "00:00"), lane("load", "00:00", {"etl"}), lane("etl-a", "00:00"),
         lane("etl-left", "00:00"), Rename{"etl-left", "billing", at("00:10")},
         ended("undeclared", "00:20", Outcome::Failed)});
    const std::string before = dumped(ledger);
    const auto tagged = [](std::string id, std::vector<std::string> tags) {
        SettingsPatch patch{.given = {"tags"}};
        patch.values.tags = std::move(tags);
        return Overlay{std::move(id), at("01:00"), std::make_shared<const SettingsPatch>(std::move(patch))};
    };
    const std::vector<std::vector<Event>> writes{
        {ended("etl-a", "01:00", Outcome::Success), ended("payroll", "01:00", Outcome::Success)},
        {ended("nowhere", "01:00", Outcome::Success)},
        {Mark{EventKind::Pause, "payroll", at("01:00")}},
        {lane("payroll", "00:00")},
        {lane("payroll", "01:00", {"etl"})},
        {lane("undeclared", "01:00", {"etl"})},
        {lane("etl-left", "01:00")},
        {lane("untagged", "01:00")},
        {lane("(hidden lane 1)", "01:00", {"etl"})},
        {lane("load", "01:00")},
        {lane("etl-a", "01:00", {}, {"payroll"})},
        {lane("etl-a", "01:00", {}, {"nowhere"})},
        {Declaration{.lane = "etl-a", .at = at("01:00"), .source = "source/s"}},
        {tagged("payroll", {"etl"})},
        {tagged("load", {"finance"})},
        {Rename{"payroll", "etl-b", at("01:00")}},
        {Rename{"etl-a", "finance", at("01:00")}},
        {Rename{"load", "payroll", at("01:00")}},
        {Rename{"future", "etl-a", at("01:00")}},
        {Alias{"etl-a", at("01:00"), {.system = "github"}}},
        {Outage{at("01:00"), at("02:00")}},
        {Horizon{at("01:00")}},
        {Dashboard{"board", Verdict::Healthy, at("01:00"), {at("02:00")}}},
        {Message{"1", "mail", at("01:00")}},
        parsed({R"({"type":"fact","at":"2026-07-28T01:00Z","subject":"a","predicate":"b","object":"c"})"})};
    for (const std::vector<Event>& events : writes) {
        const Result<Appended> appended = narrow().append(events, later());
        EXPECT_TRUE(!appended && appended.error().code == ProblemCode::Forbidden) << linesOf(events);
    }
    EXPECT_EQ(dumped(ledger), before);

    const auto refusalOf = [&](const std::string& id) {
        return problemOf(narrow().append({ended(id, "01:00", Outcome::Success)}, later())).message;
    };
    EXPECT_EQ(replaced(refusalOf("payroll"), "payroll", "nowhere"), refusalOf("nowhere"));
}

TEST_P(NarrowedLedger, DeclaresRenamesAndReportsInside) {
    add({lane("payroll", "00:00")});
    const Ledger narrowed = narrow().actingAs("data-ci").forAgent("report");
    orRefuse(
        narrowed.append({Mark{EventKind::Seen, "load", at("00:00")}, lane("etl-a", "00:00", {}, {"load"}),
                         lane("load", "00:00", {"etl"}), ended("load", "00:10", Outcome::Success)},
                        later()));
    orRefuse(narrowed.append({Rename{"load", "loader", at("00:20")}, Rename{"etl-a", "etl-b", at("00:20")}},
                             later()));
    orRefuse(narrowed.append({ended("etl-a", "00:30", Outcome::Success)}, later()));
    EXPECT_EQ(reasonsIn(judged(narrowed, at("01:00"))), "etl-b succeeded, loader succeeded, healthy");
    EXPECT_THAT(dumped(narrowed), testing::AllOf(HasSubstr(R"("by":"data-ci")"), Not(HasSubstr("audit"))));
}

TEST_P(NarrowedLedgerRules, RefusesACycleThroughAHiddenLane) {
    add({lane("etl-a", "00:00"), lane("payroll", "00:00", {}, {"etl-a"}),
         lane("etl-b", "00:00", {}, {"payroll"})});
    const Problem problem = problemOf(narrow().append({lane("etl-a", "01:00", {}, {"etl-b"})}, later()));
    EXPECT_THAT(problem.message, testing::AllOf(HasSubstr("cycle"), Not(HasSubstr("payroll"))));
    EXPECT_EQ(judged(ledger, later()).lanes.size(), 3);
}

TEST_P(NarrowedLedgerRules, RefusesWhatIsAboutTheWholeLedger) {
    add({lane("etl-a", "00:00")});
    const Ledger narrowed = narrow();
    for (const Problem& problem :
         {problemOf(narrowed.prune({.horizon = {at("01:00")}})),
          problemOf(narrowed.backUp(box.path("copy.db"))),
          problemOf(narrowed.replaceWith(Ledger::inMemory(), {}, "")), problemOf(narrowed.examine(later())),
          problemOf(narrowed.readEntries([](EntryStore&) {})),
          problemOf(narrowed.writeEntries([](EntryStore&) {})),
          problemOf(narrowed.spool(ended("payroll", "01:00", Outcome::Success))),
          problemOf(narrowed.narrowedTo({{"*"}})), problemOf(tryLease(narrowed, "retention")),
          problemOf(narrowed.transact(Store::Access::Write, [](Store& store) { store.clear(); }))})
        EXPECT_EQ(problem.code, ProblemCode::Forbidden) << problem.message;
    EXPECT_EQ(problemOf(ledger.narrowedTo({})).code, ProblemCode::Usage);
}

TEST_P(NarrowedLedgerRules, KeepsWhatBarsGreenWithoutItsNames) {
    const Mark retirement{
        .kind = EventKind::Retire, .lane = "etl-a", .at = at("00:20"), .source = "source/payroll"};
    add({Declaration{.lane = "etl-a", .at = at("00:00"), .source = "source/payroll"},
         ended("etl-a", "00:10", Outcome::Success), retirement, Undo{"etl-a", at("00:21"), idOf(retirement)},
         Horizon{at("00:05"), {{"payroll", at("00:01"), "failed", "failed"}}},
         IncompleteInput{.at = at("00:30"),
                         .input = "payroll.csv",
                         .format = "csv",
                         .gaps = {Gap::SkippedInput},
                         .cause = "payroll.csv has a bad row",
                         .lanes = {"payroll"}},
         IncompleteInput{.at = at("00:40"), .input = "another.csv", .format = "csv"}});
    EXPECT_EQ(reasonsIn(judged(narrow(), at("01:00"))), "etl-a succeeded, unverified");
    EXPECT_THAT(dumped(narrow()) + statusText(Workspace::of(narrow()), at("01:00")),
                Not(HasSubstr("payroll")));
    EXPECT_EQ(reasonsIn(orRefuse(statusOf(opened(dumped(narrow())), {at("01:00")})).assessment),
              "etl-a succeeded, unverified");
}

TEST_P(NarrowedLedgerRules, SeesOnlyItsOwnLanesInTheSpool) {
    orRefuse(ledger.spool(ended("payroll", "00:10", Outcome::Failed)));
    orRefuse(ledger.spool(ended("etl-a", "00:20", Outcome::Success)));
    EXPECT_EQ(reasonsIn(judged(narrow(), at("01:00"))), "etl-a succeeded, healthy");
    EXPECT_THAT(dumped(narrow()), testing::AllOf(HasSubstr("etl-a"), Not(HasSubstr("payroll"))));
    EXPECT_EQ(orRefuse(narrow().eventsAfter({})).position.spooled.size(), 1);
}

TEST_P(NarrowedLedger, AFollowerHearsOfHiddenInputsAndOfLanesThatComeAndGo) {
    add({lane("payroll", "00:00"), lane("unrelated", "00:00"), lane("load", "00:00", {"etl"}, {"payroll"}),
         ended("load", "00:30", Outcome::Success), ended("unrelated", "00:30", Outcome::Failed)});
    const Ledger narrowed = narrow();
    FeedPosition position;
    const auto newsAfter = [&](std::vector<Event> events) -> std::string {
        add(std::move(events));
        Ledger::Changed changed = orRefuse(narrowed.readChanges(position, {at("01:00"), never}));
        position = changed.feed.position;
        EXPECT_THAT(linesOf(changed.feed.events) + position.lastLine, Not(HasSubstr("payroll")));
        if (!changed.fleet)
            return "nothing";
        return (changed.feed.startsOver ? "all: " : "some: ") +
               reasonsIn(assess(std::make_shared<const Fleet>(std::move(*changed.fleet)), at("01:00")));
    };
    EXPECT_EQ(newsAfter({}), "all: load succeeded, healthy");
    EXPECT_EQ(newsAfter({ended("unrelated", "00:40", Outcome::Failed)}), "nothing");
    EXPECT_EQ(newsAfter({ended("payroll", "00:20", Outcome::Failed)}), "some: load stale_input, attention");
    EXPECT_EQ(newsAfter({Outage{at("00:01"), at("00:02")}}), "all: load stale_input, attention");
    EXPECT_EQ(newsAfter({ended("unrelated", "00:45", Outcome::Failed)}), "nothing");
    EXPECT_EQ(newsAfter({lane("unrelated", "00:50", {"etl"})}),
              "all: load stale_input, unrelated failed, attention");
    EXPECT_EQ(newsAfter({lane("load", "00:55")}), "all: unrelated failed, attention");
    EXPECT_EQ(newsAfter({}), "nothing");
}

TEST_P(NarrowedLedgerRules, HasASearchIndexOfItsOwn) {
    add({ended("payroll", "00:10", Outcome::Failed), ended("etl-a", "00:20", Outcome::Success)});
    const auto receiptsIn = [](const Ledger& searched) {
        std::size_t count = 0;
        orRefuse(Indexer().everythingIn(Workspace::of(searched))).postings.forEach([&](const auto&) {
            ++count;
        });
        return count;
    };
    // Each Indexer is new, so the last two read the cache that the first two wrote.
    EXPECT_THAT(
        (std::vector{receiptsIn(ledger), receiptsIn(narrow()), receiptsIn(ledger), receiptsIn(narrow())}),
        ElementsAre(2, 1, 2, 1));
}

} // namespace
} // namespace stillgreen
