#include "app/decisions/audit_trail.h"
#include "app/decisions/guarding.h"
#include "app/decisions/staleness.h"
#include "app/present/incident_list.h"
#include "app/present/search.h"
#include "app/remote/ledger_reads.h"
#include "app/remote/remote_ledger.h"
#include "app/remote/wire.h"
#include "app/workspace/follower.h"
#include "core/base/secrets.h"
#include "core/ledger/entry_store.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// A ledger, and a remote handle to it whose requests are answered in this process.
struct ServedLedger : OnEachEngine {
    struct Exchange {
        std::string request;
        std::string answer;
        Duration wait;
    };

    std::vector<Exchange> exchanges;
    std::string view;
    /// Runs before each request but those that only ask whether the server is there.
    std::function<void()> beforeRequest = [] {};
    std::function<Result<std::string>(std::string)> onTheWay = [](std::string answer) { return answer; };
    Ledger served = connect();

    static constexpr auto url = "https://stillgreen.example";

    Ledger connect(const std::string& token = randomHex(8)) {
        return remoteLedger(
            url, token, [this](std::string_view path, const std::string& body, Deadline deadline) {
                EXPECT_EQ(path, "/v1/ledger");
                const Duration wait = deadline.left();
                if (body != "{}")
                    beforeRequest();
                Result<std::string> answer = answerLedgerRead(ledger, body, view).and_then(onTheWay);
                // Whether a client first checks that the server is there depends on how busy the machine is.
                if (body != "{}" || !answer)
                    exchanges.push_back({body, answer.value_or(""), wait});
                return answer;
            });
    }

    void store(std::vector<Event> events) const { orRefuse(ledger.append(std::move(events), later())); }

    void storeEntry(Entry entry) const {
        orRefuse(ledger.writeEntries([&](EntryStore& entries) { entries.add(std::move(entry)); }));
    }

    std::size_t bytesMoved() const {
        std::size_t bytes = 0;
        for (const Exchange& exchange : exchanges)
            bytes += exchange.request.size() + exchange.answer.size();
        return bytes;
    }

    static Event finished(std::string lane, Instant end, Outcome outcome = Outcome::Success) {
        return stillgreen::Run{.lane = std::move(lane), .endedAt = end, .outcome = outcome};
    }

    static Entry fact(std::string subject, std::string object, Instant when = at("00:00")) {
        Fact content{"", std::move(subject), "is", std::move(object)};
        content.id = content.ownId();
        return {when, content};
    }

    static std::string linesOfEntries(const std::vector<EntryPointer>& entries) {
        return linesOf({entries.begin(), entries.end()});
    }

    static std::string followed(Follower& follower, Instant from, Instant asOf) {
        orRefuse(follower.catchUp(from, asOf));
        Status status = statusOf(follower.judged(), follower.live().assessment(), asOf, {});
        status.source.clear();
        return json::pretty(report(status).json());
    }

    static std::size_t failing(Follower& follower, Instant asOf) {
        orRefuse(follower.catchUp(asOf, asOf));
        return follower.live().summary().count(LaneState::Attention);
    }

    static std::string matches(SearchIndex index, Instant asOf) {
        index.name.clear();
        const SearchQuery query{"lane 1 succeeded failed", {asOf}, SearchQuery::maxLimit};
        return json::pretty(report(orRefuse(search(index, query))).json()) +
               json::pretty(report(browse(index, query)).json());
    }

    /// What the pages other than the fleet's read.
    static std::string pagesOf(const Ledger& source, Instant from, Instant asOf) {
        const Workspace workspace = Workspace::of(source);
        std::string text = json::pretty(report(orRefuse(incidentsOf(workspace, {asOf, asOf}, from))).json());
        for (const LanePointer& lane : orRefuse(source.read({asOf, asOf, {}, false, false, {7}})).lanes) {
            const std::span<const stillgreen::Run> runs = lane->runsAnchoredIn({distantPast, never});
            text += linesOf({runs.begin(), runs.end()});
        }
        const std::set<std::string> ids = orRefuse(source.laneIds());
        for (const std::string& id : ids) {
            const std::vector<stillgreen::Run> runs = orRefuse(source.runsSince(id, from));
            text += fmt::format("{}: {}\n{}", id,
                                fmt::join(orRefuse(source.lanesNeeding(std::array{id}, true)), " "),
                                linesOf({runs.begin(), runs.end()}));
        }
        orRefuse(source.readEntries([&](EntryStore& entries) {
            text += linesOfEntries(entries.ofKinds({EventKind::Fact, EventKind::Audit})) +
                    linesOfEntries(entries.last(EventKind::Fact, 2));
        }));
        return text + formatInstant(orRefuse(source.horizon()));
    }

    /// Every line of every answer so far.
    std::string allAnswered() const {
        std::string text;
        for (const Exchange& exchange : exchanges)
            if (!exchange.answer.empty()) {
                const std::string summary = remote::readAnswer(
                    exchange.answer, [&](remote::Tag, std::string_view line) { text += line; });
                text += summary;
            }
        return text;
    }
};

INSTANTIATE_TEST_SUITE_P(, ServedLedger, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

/// For what does not depend on the server's engine.
struct ServedFile : ServedLedger {};

INSTANTIATE_TEST_SUITE_P(, ServedFile, testing::Values("SQLite"),
                         [](const auto& engine) { return engine.param; });

TEST_P(ServedLedger, AnswersAsTheLedgerDoesAfterAnyEventsSpooledOnesAndAPrune) {
    checkProperty(GetParam() == "SQLite" ? 10 : 2, [&] {
        std::vector<Event> events = oneIn(3) ? anyPolledEvents() : anyEvents();
        shuffle(events);
        ledger = fresh();
        store({});
        served = connect();
        Follower remote(served);
        Instant horizon = distantPast;
        Instant now = at("00:00");
        for (auto next = events.begin(); next != events.end() || now < at("14:00");) {
            const auto last = next + std::min<std::ptrdiff_t>(anyInt(0, 12), events.end() - next);
            if (next != last && kindOf(*next) == EventKind::Run && oneIn(3))
                orRefuse(ledger.spool(*next++));
            else if (next != last)
                store({std::exchange(next, last), last});
            if (oneIn(4))
                storeEntry(fact(std::to_string(anyInt(1, 3)), std::to_string(anyInt(1, 3)), now));
            if (oneIn(8))
                orRefuse(
                    ledger.prune({.horizon = {horizon = std::max(horizon, now - anyInt(0, 24) * 5min)}}));
            now += anyOf({0min, 5min, 35min, 90min, 180min}) + (next == events.end() ? 3h : 0h);

            const Instant from = std::max(horizon, now - 2h);
            const std::string when = " at " + formatInstant(now) + '\n' + linesOf(events);
            Follower local(ledger);
            require(followed(remote, from, now) == followed(local, from, now), "status" + when);
            require(matches(orRefuse(remote.searchIndex()), now) ==
                        matches(orRefuse(searchIndexOf(Workspace::of(ledger))), now),
                    "search" + when);
            require(pagesOf(served, from, now) == pagesOf(ledger, from, now), "pages" + when);
            exchanges.clear();
        }
        // Delivers the spool, which the next case would otherwise find.
        store({});
    });
}

TEST_P(ServedFile, JudgesRhythmsOfLongHistoriesAsTheLedgerDoes) {
    checkProperty(15, [&] {
        const std::vector<Event> events = anyLongEvents();
        ledger = fresh();
        orRefuse(ledger.append(events, never - 1h));
        Instant newest = distantPast;
        for (const Event& event : events)
            newest = std::max(newest, instantOf(event));
        const Instant asOf = std::max(newest, at("00:00")) + anyInt(-100, 100) * 1h;
        Follower remote(served);
        Follower local(ledger);
        require(followed(remote, asOf, asOf) == followed(local, asOf, asOf), linesOf(events));
    });
}

TEST_P(ServedFile, GivesTheEarlierRunsThatAMetricIsComparedWith) {
    std::vector<Event> events;
    for (int hour = 0; hour < 60; ++hour)
        events.emplace_back(stillgreen::Run{.lane = "export",
                                            .endedAt = at("00:00") + hour * 1h,
                                            .outcome = Outcome::Success,
                                            .metrics = {{"rows", hour < 59 ? 1000 : 3}}});
    store(events);
    const auto runsRead = [&](const Ledger& source) {
        return orRefuse(source.read({later(), later()})).lane("export")->resultsBy(never).size();
    };
    EXPECT_EQ(runsRead(served), runsRead(ledger));
}

TEST_P(ServedLedger, GivesRecordsDecisionsAndTheAuditAsTheCommandsStoredThem) {
    box.environment = {{"STILLGREEN_DB", ledger.location()}};
    box.write("docs/restore.md", "# Restoring\n\nStop the lane first.\n");
    box.must({"ingest", "docs", "--pages"});
    storeEntry(fact("region", "eu"));
    const std::string premise = "fact:" + std::get<Fact>(fact("region", "eu").content).id;
    Decision decision{"", "deploy", "Deploy to the EU", {Premise::fromReference(premise)}};
    decision.id = decision.ownId();
    storeEntry({at("00:01"), decision});
    storeEntry(fact("region", "us", at("00:02")));
    orRefuse(ledger.writeEntries(
        [](EntryStore& entries) { entries.audit(AuditEvent::Start, Json::object(), later()); }));

    const auto textOf = [&](const Ledger& source) {
        const Workspace workspace = Workspace::of(source);
        const std::vector<RecordVersion> records = orRefuse(source.records());
        std::string text =
            linesOf({records.begin(), records.end()}) + linesOfEntries(orRefuse(auditOf(workspace)).entries);
        orRefuse(source.readEntries([&](EntryStore& entries) {
            text += linesOfEntries(entries.reachableFrom({Premise::fromReference("decision:deploy")}));
        }));
        return text;
    };
    EXPECT_EQ(textOf(served), textOf(ledger));
    EXPECT_THAT(textOf(served),
                testing::AllOf(HasSubstr("Restoring"), HasSubstr(R"("us")"), HasSubstr("start")));
    EXPECT_EQ(orRefuse(stalenessOf(Workspace::of(served), {.now = later(), .offline = true})).staleCount(),
              1U);
}

TEST_P(ServedFile, OpensInFiveRoundTripsLearnsOfAFailureInTwoAndIdlesOnOneSmallOne) {
    constexpr std::size_t lanes = 500;
    constexpr std::size_t runsOfLane = 12;
    const LaneSettings hourly{.schedule = orRefuse(Schedule::from({.cron = {"@hourly"}}))};
    std::vector<Event> events;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        events.emplace_back(Declaration{fmt::format("lane-{}", lane), at("00:00"), hourly});
        for (std::size_t run = 1; run <= runsOfLane; ++run)
            events.push_back(
                finished(fmt::format("lane-{}", lane), at("00:00") + run * 1h + lane * run * 7ms));
    }
    store(events);

    // These are the reads of a console that opens a ledger.
    Follower follower(served);
    orRefuse(follower.catchUp(at("00:00"), at("12:30")));
    orRefuse(decisionsByPremise(follower.judged()));
    orRefuse(pendingApprovals(follower.judged()));
    orRefuse(follower.judged().records());
    EXPECT_EQ(follower.live().summary().count(LaneState::Healthy), lanes);
    EXPECT_EQ(exchanges.size(), 5U);
    EXPECT_LT(bytesMoved(), 15 * events.size());

    exchanges.clear();
    store({finished("lane-7", at("12:20"), Outcome::Failed)});
    EXPECT_EQ(failing(follower, at("12:30")), 1U);
    EXPECT_EQ(exchanges.size(), 2U);
    EXPECT_LT(bytesMoved(), 1500U);

    // Neither a large last event nor a waiting spool makes a look larger.
    std::string noise;
    for (int word = 0; word < 500; ++word)
        noise += randomHex(3) + ' ';
    store({LogLine{"lane-1", at("12:21"), noise}});
    orRefuse(ledger.spool(stillgreen::Run{.lane = "lane-8", .endedAt = at("12:22"), .output = noise}));
    EXPECT_EQ(failing(follower, at("12:30")), 2U);
    exchanges.clear();
    EXPECT_TRUE(orRefuse(follower.catchUp(at("12:30"), at("12:31"))).feed.isEmpty());
    EXPECT_EQ(exchanges.size(), 1U);
    EXPECT_LT(bytesMoved(), 250U);
    RecordProperty("idle", std::to_string(bytesMoved()));
}

TEST_P(ServedLedger, LeavesOutWhatIsStoredBetweenTheRequestsOfOneRead) {
    storeEntry(fact("region", "eu"));
    storeEntry({at("00:00"), Sighting{"file", Answer::Indeterminate}});
    const auto read = [&](const Ledger& source) {
        std::string text;
        orRefuse(source.readEntries([&](EntryStore& entries) {
            text += linesOfEntries(entries.ofKinds({EventKind::Decision, EventKind::Fact}));
            text += linesOfEntries(entries.last(EventKind::Fact, 1));
            text += linesOfEntries(entries.lastSightings(std::array{std::string("file")}, later()));
        }));
        return text;
    };
    const std::string before = read(ledger);
    beforeRequest = [&] {
        if (exchanges.empty())
            return;
        const Instant when = at("01:00") + exchanges.size() * 1min;
        storeEntry(fact("region", std::to_string(exchanges.size()), when));
        storeEntry({when, Sighting{"file", Answer::Indeterminate, when}});
    };
    EXPECT_EQ(read(served), before);
    EXPECT_NE(read(ledger), before);
}

TEST_P(ServedLedger, RefusesAReadIfEventsAreRemovedOrReplacedBetweenItsRequests) {
    const auto readAcross = [&](const std::function<void()>& change) {
        exchanges.clear();
        beforeRequest = [&] {
            if (exchanges.size() == 1)
                change();
        };
        return served.readEntries([](EntryStore& entries) {
            entries.ofKinds({EventKind::Fact, EventKind::Decision});
        });
    };
    storeEntry(fact("region", "eu"));
    storeEntry(fact("size", "large"));
    const auto stepOfPrune = [&] {
        orRefuse(ledger.transact(Store::Access::Write,
                                 [](Store& rows) { rows.removeEvents(std::array<Sequence, 1>{1}); }));
    };
    EXPECT_EQ(problemOf(readAcross(stepOfPrune)).message,
              "the server's ledger changed while it was being read");

    const Ledger backup = Ledger::inMemory();
    orRefuse(backup.append({finished("a", at("00:00")), finished("b", at("00:00"))}, later()));
    EXPECT_EQ(problemOf(readAcross([&] { orRefuse(ledger.replaceWith(backup, {}, "")); })).message,
              "the server's ledger changed while it was being read");
    EXPECT_TRUE(readAcross([] {}));
}

TEST_P(ServedLedger, AFollowerStartsOverAfterARestoreOrWhenItsViewChanges) {
    store({finished("job", at("00:00"))});
    Follower follower(served);
    EXPECT_EQ(failing(follower, at("01:00")), 0U);
    const Ledger backup = Ledger::inMemory();
    orRefuse(backup.append({finished("job", at("00:00"), Outcome::Failed)}, later()));
    orRefuse(ledger.replaceWith(backup, {}, ""));
    EXPECT_EQ(failing(follower, at("01:00")), 1U);

    const FeedPosition position = orRefuse(served.eventsAfter({})).position;
    EXPECT_TRUE(orRefuse(served.eventsAfter(position)).isEmpty());
    view = "tags: etl";
    EXPECT_TRUE(orRefuse(served.eventsAfter(position)).startsOver);
}

TEST_P(ServedFile, TellsOfAnOutageAndOfASpoolFileThatCannotBeRead) {
    store(
        {Declaration{"job", at("00:00"), {.schedule = orRefuse(Schedule::from({.cron = {"@hourly"}}))}},
         stillgreen::Run{.lane = "job", .endedAt = at("00:01"), .outcome = Outcome::Success, .via = "ping"}});
    Follower follower(served);
    const std::string withoutOutage = followed(follower, later(), later());
    orRefuse(ledger.transact(Store::Access::Write, [](Store& rows) {
        rows.putLease({"listening/1", "", at("00:00"), at("00:30")});
    }));
    EXPECT_FALSE(orRefuse(follower.catchUp(later(), later())).feed.isEmpty());
    EXPECT_TRUE(orRefuse(follower.catchUp(later(), later())).feed.isEmpty());
    Follower local(ledger);
    EXPECT_EQ(followed(follower, later(), later()), followed(local, later(), later()));
    EXPECT_NE(followed(follower, later(), later()), withoutOutage);

    box.write("data/ledger.db.spool/broken.jsonl", "{");
    const Instant now = clockNow() + 1min;
    EXPECT_EQ(followed(follower, now, now), followed(local, now, now));
    EXPECT_TRUE(follower.live().assessment().fleet->hasSkippedRowsAt(now));
}

TEST_P(ServedFile, KeepsHashesOfSecretsAndTheHoldersOfLeasesOnTheServer) {
    store({finished("job", at("00:00"))});
    const FeedPosition position = orRefuse(served.eventsAfter({})).position;
    stillgreen::Run poll{.lane = "job", .endedAt = at("00:01"), .configuration = "private-configuration"};
    store({poll, Alias{"job", at("00:00"), {.system = "healthchecks", .number = "private-uuid"}}});
    storeEntry({at("00:02"), Approval{.id = "4be1c0aa", .binding = "private-binding", .action = "deploy"}});
    store({Revocation{"job", at("00:03"), "private-revoked"}});
    poll.endedAt = at("00:04");
    orRefuse(ledger.spool(poll));
    orRefuse(ledger.transact(Store::Access::Write, [](Store& rows) {
        rows.putLease({"channel/ops", "private-holder", clockNow(), clockNow()});
        rows.putLease({"standby/private-holder", "private-holder", clockNow(), clockNow()});
    }));

    EXPECT_TRUE(orRefuse(served.readChanges({}, {distantPast, never})).fleet->lane("job") != nullptr);
    EXPECT_EQ(orRefuse(served.aliases()).size(), 1U);
    EXPECT_EQ(orRefuse(pendingApprovals(Workspace::of(served))).pending.size(), 1U);
    std::vector<Sequence> shown;
    orRefuse(served.transact(Store::Access::Read, [&](Store& rows) {
        EXPECT_EQ(rows.leases().rows.size(), 1U);
        rows.events(std::array<Sequence, 5>{1, 2, 3, 4, 5},
                    [&](Sequence each, std::string_view) { shown.push_back(each); });
    }));
    EXPECT_THAT(shown, ElementsAre(1, 2, 3, 4));
    box.shell("rm -r data/ledger.db.spool");
    EXPECT_EQ(orRefuse(served.eventsAfter(position)).events.size(), 3U);

    EXPECT_EQ(problemOf(served.readAll({EventKind::Revoke}, [](const Event&) {})).code,
              ProblemCode::Forbidden);
    EXPECT_EQ(problemOf(served.readEntries([](EntryStore& entries) {
                  entries.about(EventKind::Approval, std::array{std::string("a guess")});
              })).code,
              ProblemCode::Forbidden);
    EXPECT_THAT(allAnswered(), HasSubstr("channel/ops"));
    EXPECT_THAT(allAnswered(), Not(HasSubstr("private")));
}

TEST_P(ServedFile, RefusesToWriteAndHasNoFiles) {
    store({finished("job", at("00:00"))});
    EXPECT_EQ(describe(problemOf(served.append({finished("job", at("00:01"))}, later()))),
              "https://stillgreen.example: a server's ledger cannot be written or copied through this "
              "connection, which only reads");
    EXPECT_EQ(problemOf(served.writeEntries([](EntryStore&) {})).code, ProblemCode::Forbidden);
    EXPECT_EQ(problemOf(served.transact(Store::Access::Read, [](Store& rows) { rows.clear(); })).code,
              ProblemCode::Forbidden);
    EXPECT_EQ(problemOf(served.backUp(box.path("copy.db"))).code, ProblemCode::Forbidden);
    EXPECT_EQ(problemOf(served.dump([](std::string_view) {})).code, ProblemCode::Forbidden);
    EXPECT_FALSE(served.spool(finished("job", at("00:01"))));
    EXPECT_THAT(served.files(), IsEmpty());
    EXPECT_EQ(box.shell("ls | grep copy").out, "");
    EXPECT_EQ(orRefuse(ledger.eventsAfter({})).position.sequence, 1);
}

TEST_P(ServedFile, HasAnIdentityForEachOriginAndToken) {
    EXPECT_EQ(connect("first").identity(), connect("first").identity());
    EXPECT_NE(connect("first").identity(), connect("second").identity());
    EXPECT_NE(connect("first").identity(), remoteLedger("https://other.example", "first", {}).identity());
    EXPECT_THAT(connect("first").identity(), Not(HasSubstr("first")));
    EXPECT_EQ(served.path(), url);
}

TEST_P(ServedFile, AnAnswerThatIsCutDamagedOrForeignIsAnError) {
    store({finished("good", at("00:00")), finished("bad", at("00:00"), Outcome::Failed)});
    const auto expectRefused = [&](const std::function<Result<std::string>(std::string)>& change) {
        onTheWay = [](std::string answer) { return answer; };
        orRefuse(served.requireReadable());
        onTheWay = change;
        EXPECT_THAT(problemOf(served.read({later(), later()})).message,
                    HasSubstr("the server's answer cannot be read"));
    };
    for (const char* foreign : {"", "{}", "<html>Sign in</html>"})
        expectRefused([&](const std::string&) { return std::string(foreign); });
    expectRefused([](const std::string& answer) { return answer + answer; });
    expectRefused([&](const std::string&) { return answerLedgerRead(ledger, "{}"); });
    for (const int percent : {1, 20, 50, 80, 99}) {
        expectRefused(
            [&](const std::string& answer) { return answer.substr(0, answer.size() * percent / 100); });
        expectRefused([&](std::string answer) {
            answer[answer.size() * percent / 100] ^= 0x55;
            return answer;
        });
    }
}

TEST_P(ServedFile, NeverWaitsLongForAServerThatIsAwayAndCatchesUpWhenItIsBack) {
    store({finished("job", at("00:00"))});
    Follower follower(served);
    EXPECT_EQ(failing(follower, at("01:00")), 0U);
    store({finished("job", at("00:30"), Outcome::Failed)});

    // The server goes away between the two requests of one look.
    exchanges.clear();
    onTheWay = [&](std::string answer) -> Result<std::string> {
        if (exchanges.empty())
            return answer;
        return fail(ProblemCode::Io, "no answer");
    };
    EXPECT_EQ(problemOf(follower.catchUp(at("01:00"), at("01:00"))).message, "no answer");
    EXPECT_FALSE(follower.catchUp(at("01:00"), at("01:00")));
    EXPECT_FALSE(served.records());
    EXPECT_FALSE(served.read({later(), later()}));
    for (const Exchange& exchange : exchanges)
        EXPECT_LE(exchange.wait, 4s) << exchange.request;

    onTheWay = [](std::string answer) { return answer; };
    EXPECT_EQ(failing(follower, at("01:00")), 1U);
}

TEST_P(ServedFile, RefusesAServerWhoseClockIsFarFromThisOne) {
    store({finished("job", at("00:00"))});
    // This is an answer whose summary is {"now":0}.
    onTheWay = [](const std::string&) { return *fromBase64("eJzTq1bKyy9XsjKo5QIAFG4DMw=="); };
    EXPECT_THAT(problemOf(served.records()).message,
                testing::MatchesRegex("this machine's clock is about .* minutes ahead of the server's"));
}

TEST_P(ServedFile, TheServerSurvivesAnyChangeToARequestAndWritesNothing) {
    store(
        {finished("job", at("00:00")), stillgreen::Run{.lane = "job", .id = "7", .startedAt = at("00:10")}});
    storeEntry(fact("region", "eu"));
    Follower follower(served);
    followed(follower, at("00:00"), at("01:00"));
    store({finished("job", at("00:20"))});
    followed(follower, at("00:00"), at("01:00"));
    pagesOf(served, at("00:00"), at("01:00"));
    orRefuse(served.earliestReportOf(std::array{RunName{"job", "7"}}));
    orRefuse(served.listingsSince(at("00:00")));

    const Json oddValues =
        Json::parse(R"([null, -1, 9223372036854775807, -9223372036854775808, 1e300, "", "run", {}])");
    std::size_t refused = 0;
    for (const Exchange& exchange : exchanges) {
        EXPECT_EQ(
            problemOf(answerLedgerRead(ledger, exchange.request.substr(0, exchange.request.size() - 1))).code,
            ProblemCode::Syntax);
        const Json request = Json::parse(exchange.request);
        const Json leaves = request.flatten();
        for (const auto& leaf : leaves.items()) {
            for (const Json& odd : oddValues) {
                Json changed = request;
                changed[Json::json_pointer(leaf.key())] = odd;
                const Result<std::string> answer = answerLedgerRead(ledger, changed.dump());
                refused += answer ? 0 : 1;
                EXPECT_TRUE(answer || describe(answer.error()).find(ledger.path()) == std::string::npos);
            }
        }
    }
    EXPECT_GT(refused, 100U);
    for (const char* body : {"", "[]", "7", R"({"write": 1})", R"({"calls": [{"call": "clear"}]})"})
        EXPECT_FALSE(answerLedgerRead(ledger, body)) << body;
    EXPECT_EQ(orRefuse(ledger.eventsAfter({})).position.sequence, 4);
}

TEST(ServedAnswer, IsGivenUpAtItsDeadline) {
    remote::AnswerWriter answer{Deadline()};
    const auto endless = [&] {
        for (;;)
            answer.add(remote::Tag::Selected, "{}");
    };
    EXPECT_EQ(problemOf(catching(endless)).code, ProblemCode::Limit);
}

} // namespace
} // namespace stillgreen
