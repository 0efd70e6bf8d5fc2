#include "app/present/search.h"
#include "app/workspace/incident_reading.h"
#include "app/workspace/index/updates.h"
#include "core/evidence/record_json.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <future>
#include <thread>

namespace stillgreen {
namespace {

struct Following : OnEachEngine {};

INSTANTIATE_TEST_SUITE_P(, Following, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

/// All that `status --json` would say, from the follower.
std::string followedStatus(Follower& follower, Instant asOf) {
    orRefuse(follower.catchUp(asOf, asOf));
    return json::pretty(report(statusOf(follower.judged(), follower.live().assessment(), asOf, {})).json());
}

/// A line for each lane that needs attention: its reason, and its open incident if it has one.
std::string troubleIn(const std::vector<LaneIncidents>& lanes) {
    std::string text;
    for (const LaneIncidents& lane : lanes) {
        if (!needsAttention(lane))
            continue;
        text += nameOf(lane.verdict->reason);
        for (const Incident& incident : lane.incidents)
            if (incident.isOpen())
                text +=
                    fmt::format(" {} {} {} {} {}", incident.lane, incident.id, nameOf(incident.latestReason),
                                incident.causedBy, incident.remarks.size());
        text += '\n';
    }
    return text;
}

std::string matchesIn(const SearchIndex& index, Instant asOf) {
    const SearchQuery query{"lane 1 succeeded failed", {asOf}, SearchQuery::maxLimit};
    return json::pretty(report(orRefuse(search(index, query))).json()) +
           json::pretty(report(browse(index, query)).json());
}

stillgreen::Run success(std::string lane, Instant end) {
    return {.lane = std::move(lane), .endedAt = end, .outcome = Outcome::Success};
}

TEST_P(Following, EqualsAFreshReadAfterAnyEventsLateOnesSpooledOnesAndAPrune) {
    checkProperty(GetParam() == "SQLite" ? 60 : 15, [&] {
        std::vector<Event> events = anyEvents();
        shuffle(events);
        ledger = fresh();
        orRefuse(ledger.append({}, later()));
        Follower follower(ledger);
        Instant horizon = distantPast;
        Instant now = at("00:00");
        for (auto next = events.begin(); next != events.end() || now < at("14:00");) {
            const auto last = next + std::min<std::ptrdiff_t>(anyInt(0, 6), events.end() - next);
            if (next != last && kindOf(*next) == EventKind::Run && oneIn(5))
                orRefuse(ledger.spool(*next++));
            if (next != last)
                orRefuse(ledger.append({std::exchange(next, last), last}, later()));
            if (oneIn(12))
                orRefuse(
                    ledger.prune({.horizon = {horizon = std::max(horizon, now - anyInt(0, 24) * 5min)}}));
            // Now and then the clock is set back.
            now = std::max(horizon, now + anyOf({0min, 5min, 10min, 35min, 90min, 180min, -20min}) +
                                        (next == events.end() ? 1h : 0h));

            const Workspace fresh = Workspace::of(ledger);
            require(followedStatus(follower, now) == statusText(fresh, now),
                    "status at " + formatInstant(now) + '\n' + linesOf(events));
            // Incidents are asked for less often than verdicts, so that several feeds pile up.
            if (!oneIn(3)) {
                const std::string followed = troubleIn(orRefuse(follower.troubleAt(now)));
                const std::string read = troubleIn(orRefuse(readIncidents(fresh, now, now, {})));
                require(followed == read, fmt::format("incidents at {}\n{}instead of\n{}{}",
                                                      formatInstant(now), followed, read, linesOf(events)));
            }
            require(matchesIn(orRefuse(follower.searchIndex()), now) ==
                        matchesIn(orRefuse(searchIndexOf(fresh)), now),
                    "search\n" + linesOf(events));
        }
        // Delivers the spool, which the next case would otherwise find.
        orRefuse(ledger.append({}, later()));
    });
}

TEST_P(Following, EqualsAFreshReadAfterEachRunOfLanesThatMostlyFail) {
    const auto inFull = [](const std::vector<LaneIncidents>& lanes) {
        std::string text = troubleIn(lanes);
        for (const LaneIncidents& lane : lanes)
            for (const Incident& incident : lane.incidents)
                if (incident.isOpen())
                    text += fmt::format(
                        "{} {} {} {}\n", nameOf(incident.reason), formatInstant(incident.troubleSince),
                        formatInstant(incident.latestReasonAt), formatInstant(lane.nextChange));
        return text;
    };
    checkProperty(GetParam() == "SQLite" ? 20 : 3, [&] {
        const Schedule schedule = orRefuse(Schedule::from({.cron = {"*/10 * * * *"}}));
        std::vector<Event> events{Declaration{"input", at("00:00"), {.schedule = schedule, .grace = 5min}}};
        LaneSettings settings{.schedule = schedule, .grace = 5min};
        settings.needs = {"input"};
        settings.alertAfter = anyOf({1, 3});
        settings.recoverAfter = anyOf({1, 2});
        events.emplace_back(Declaration{"job", at("00:00"), settings});
        ledger = fresh();
        orRefuse(ledger.append(events, later()));
        Follower follower(ledger);
        for (Instant now = at("00:10"); now < at("04:00"); now += anyOf({1min, 4min, 10min, 25min})) {
            stillgreen::Run run =
                success(anyOf({"input", "job", "job"}), now - anyOf({0min, 0min, 2min, 30min}));
            if (!oneIn(4))
                run.outcome = Outcome::Failed;
            if (!oneIn(5))
                orRefuse(ledger.append({events.emplace_back(run)}, later()));
            if (oneIn(15))
                orRefuse(ledger.append(
                    {events.emplace_back(Remark{.lane = "job", .at = now, .note = "noted"})}, later()));
            orRefuse(follower.readFeed());
            const std::string followed = inFull(orRefuse(follower.troubleAt(now)));
            const std::string read =
                inFull(orRefuse(readIncidents(Workspace::of(ledger), now, now, {}, true)));
            require(followed == read, fmt::format("{}\n{}instead of\n{}{}", formatInstant(now), followed,
                                                  read, linesOf(events)));
        }
    });
}

TEST_P(Following, ReadsOnlyTheRecentRunsOfALaneThatKeepsFailing) {
    const auto failure = [](Instant end) {
        return stillgreen::Run{.lane = "job", .endedAt = end, .outcome = Outcome::Failed};
    };
    std::vector<Event> events{
        Declaration{"job", at("00:00"), {.schedule = orRefuse(Schedule::from({.every = 1min}))}}};
    for (Instant end = at("00:01"); end <= at("10:00"); end += 1min)
        events.emplace_back(failure(end));
    orRefuse(ledger.append(events, later()));
    Follower follower(ledger);
    orRefuse(follower.readFeed());
    orRefuse(follower.troubleAt(at("10:00")));
    orRefuse(ledger.append({failure(at("10:01"))}, later()));
    orRefuse(follower.readFeed());
    const LaneIncidents lane = orRefuse(follower.troubleAt(at("10:01"))).at(0);
    EXPECT_EQ(lane.incidents.at(0).openedAt, at("00:01"));
    EXPECT_EQ(lane.verdict->deciding->endedAt, at("10:01"));
    EXPECT_LT(lane.lane->runs().size(), 50U);
}

TEST_P(Following, MissesNothingOfWritersThatBeginInOneOrderAndAskToCommitInAnother) {
    orRefuse(ledger.append({success("first", at("00:00"))}, later()));
    Follower follower(ledger);
    followedStatus(follower, at("01:00"));

    // The slow writer has taken its sequence, and stays open while the quick ones try to overtake it.
    std::promise<void> hasSequence;
    std::promise<void> mayCommit;
    std::jthread slow([&] {
        orRefuse(ledger.engine().transact(Store::Access::Write, 20s, [&](Store& store) {
            appendEvents(store, {success("slow", at("00:10"))});
            store.eventsAfter(0, [](Sequence, std::string_view) {});
            hasSequence.set_value();
            mayCommit.get_future().wait();
        }));
    });
    hasSequence.get_future().wait();
    std::atomic<int> writing = 3;
    std::vector<std::jthread> quick;
    for (int writer = 0; writer < 3; ++writer)
        quick.emplace_back([&, writer] {
            for (int run = 0; run < 10; ++run)
                orRefuse(
                    ledger.append({success(fmt::format("quick-{}-{}", writer, run), at("00:20"))}, later()));
            --writing;
        });
    for (int look = 0; look < 20 || writing > 0; ++look) {
        followedStatus(follower, at("01:00"));
        std::this_thread::sleep_for(5ms);
        if (look == 10)
            mayCommit.set_value();
    }
    slow.join();
    EXPECT_EQ(followedStatus(follower, at("01:00")), statusText(Workspace::of(ledger), at("01:00")));
    EXPECT_EQ(follower.live().summary().count(LaneState::Healthy), 32U);
}

TEST_P(Following, JudgesOnlyTheLanesThatAreTouchedOrDue) {
    std::vector<Event> events{
        Declaration{"hourly", at("00:30"), {.schedule = orRefuse(Schedule::from({.cron = {"@hourly"}}))}}};
    for (int lane = 0; lane < 50; ++lane)
        events.emplace_back(success(std::to_string(lane), at("00:00")));
    orRefuse(ledger.append(events, later()));
    Follower follower(ledger);
    const auto judgementsBy = [&](const char* time) {
        const std::size_t before = follower.live().judgements();
        orRefuse(follower.catchUp(at(time), at(time)));
        return follower.live().judgements() - before;
    };
    EXPECT_EQ(judgementsBy("00:40"), 51U);
    EXPECT_EQ(judgementsBy("00:50"), 0U);
    orRefuse(ledger.append(
        {success("7", at("00:51")), Dashboard{"board", Verdict::Healthy, at("00:51"), {at("02:00")}}},
        later()));
    EXPECT_EQ(judgementsBy("00:55"), 1U);
    EXPECT_EQ(judgementsBy("01:15"), 1U);
    EXPECT_EQ(follower.live().summary().count(LaneState::Missing), 1U);
}

/// Every record of an index, whole, in order.
std::set<std::string> contentsOf(const SearchIndex& index) {
    std::set<std::string> lines;
    index.postings.forEach(
        [&](const retrieval::Place& place) { lines.insert(json::compact(toJson(place.record()))); });
    return lines;
}

TEST_P(Following, ACachedIndexThatReadsOnlyRecentRunsHoldsWhatAFreshOneDoes) {
    checkProperty(GetParam() == "SQLite" ? 50 : 8, [&] {
        // Mostly in time order, since a late event has its lane read from further back.
        std::vector<Event> events = anyEvents();
        std::ranges::stable_sort(events, {}, [](const Event& event) { return instantOf(event); });
        for (int late = events.empty() ? 0 : anyInt(0, 3); late > 0; --late)
            std::swap(events[anyInt(0, static_cast<int>(events.size()) - 1)],
                      events[events.size() * (late + 3) / 7]);
        ledger = fresh();
        const Workspace workspace = Workspace::of(ledger);
        for (auto next = events.begin(); next != events.end();) {
            const auto last = next + std::min<std::ptrdiff_t>(anyInt(1, 3), events.end() - next);
            orRefuse(ledger.append({std::exchange(next, last), last}, later()));
            require(contentsOf(orRefuse(Indexer().everythingIn(workspace))) ==
                        contentsOf(orRefuse(searchIndexOf(workspace))),
                    linesOf({events.begin(), last}));
        }
    });
}

TEST_P(Following, AnIndexThatIsBuiltInSmallBatchesHoldsWhatAWholeOneDoes) {
    checkProperty(GetParam() == "SQLite" ? 100 : 8, [&] {
        std::vector<Event> events = anyEvents();
        events.emplace_back(success("job", at("00:00")));
        events.emplace_back(Remark{.lane = "job", .at = at("00:00") + anyInt(-1, 1) * 1h, .note = "noted"});
        ledger = fresh();
        KeptIndex kept;
        const auto middle = events.begin() + anyInt(1, static_cast<int>(events.size()) - 1);
        for (const std::vector<Event>& half :
             {std::vector(events.begin(), middle), std::vector(middle, events.end())}) {
            orRefuse(ledger.append(half, later()));
            orRefuse(updateRuns(kept, ledger, orRefuse(ledger.eventsAfter(positionOf(kept))),
                                {anyOf<std::size_t>({1, 2, 5})}));
            const SearchIndex whole = orRefuse(searchIndexOf(Workspace::of(ledger)));
            require(contentsOf({.postings = kept.postings}) == contentsOf(whole) &&
                        kept.postings.totals().records == whole.size(),
                    linesOf(events));
        }
    });
}

TEST_P(Following, AWriteThatChangesNoRecordKeepsTheSearchIndex) {
    orRefuse(ledger.append({success("job", at("00:00")), success("other", at("00:00")),
                            success("third", at("00:00")), success("fourth", at("00:00"))},
                           later()));
    Follower follower(ledger);
    const SearchIndex before = orRefuse(follower.searchIndex());
    box.environment = {{"STILLGREEN_DB", ledger.location()}};
    box.must({"fact", "add", "a", "is", "1"});
    orRefuse(ledger.append({Mark{EventKind::Seen, "job", at("00:05")}, LogLine{"job", at("00:06"), "hello"}},
                           later()));
    EXPECT_EQ(orRefuse(follower.searchIndex()).postings.parts().back().segment,
              before.postings.parts().back().segment);

    orRefuse(ledger.append({success("job", at("01:00"))}, later()));
    const SearchIndex after = orRefuse(follower.searchIndex());
    EXPECT_EQ(after.postings.parts().front().segment, before.postings.parts().front().segment);
    EXPECT_EQ(after.size(), 5U);
    EXPECT_EQ(before.size(), 4U);
}

TEST_P(Following, NoticesAnotherLedgerInThePlaceOfItsOwn) {
    orRefuse(ledger.append({success("old", at("00:00"))}, later()));
    Follower follower(ledger);
    followedStatus(follower, at("01:00"));
    orRefuse(fresh().append({success("new", at("00:00")), success("newer", at("00:00"))}, later()));
    EXPECT_EQ(pick(followedStatus(follower, at("01:00")), {"/lanes/*/id"}), "new newer");
}

TEST_P(Following, ForgetsALaneWhoseOnlyRunLeftTheSpoolUndelivered) {
    orRefuse(ledger.append({success("kept", at("00:00"))}, later()));
    const std::string file = orRefuse(ledger.spool(success("lost", at("00:00"))));
    Follower follower(ledger);
    EXPECT_EQ(pick(followedStatus(follower, at("01:00")), {"/lanes/*/id"}), "kept lost");
    Spool::remove(file);
    EXPECT_EQ(pick(followedStatus(follower, at("01:00")), {"/lanes/*/id"}), "kept");
}

TEST(LiveAssessment, EqualsAFreshAssessmentAtEveryInstant) {
    checkProperty(100, [] {
        const Workspace workspace = opened(linesOf(anyEvents()));
        LiveAssessment live;
        live.replaceAll(*orRefuse(workspace.fleet({distantPast, never})), at("00:00"));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += anyOf({5min, 10min, 25min})) {
            live.moveTo(asOf);
            require(json::pretty(report(statusOf(workspace, live.assessment(), asOf, {})).json()) ==
                        statusText(workspace, asOf),
                    formatInstant(asOf));
        }
    });
}

} // namespace
} // namespace stillgreen
