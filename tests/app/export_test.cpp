#include "app/dashboards/review_report.h"
#include "app/present/history.h"
#include "app/present/incident_list.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// Adds what only an export has to carry or leave out: output, keywords, acknowledgements and notes.
void addWhatPeopleWrite(std::vector<Event>& events) {
    for (Event& event : events) {
        if (auto* run = std::get_if<Run>(&event); run != nullptr && run->endedAt)
            run->output = anyOf({"", "PRIVATE done", "PRIVATE \"ERROR\"\n"});
        if (auto* mark = std::get_if<Mark>(&event); mark != nullptr && mark->kind == EventKind::Pause)
            mark->note = "PRIVATE";
        if (auto* declaration = std::get_if<Declaration>(&event); declaration != nullptr && oneIn(5))
            declaration->settings.failureKeywords = {"ERROR"};
    }
    for (int count = anyInt(0, 4); count > 0; --count)
        events.emplace_back(Remark{anyOf({EventKind::Ack, EventKind::Note}),
                                   fmt::format("lane-{}", anyInt(1, 3)), anyMoment(), "ana", "PRIVATE"});
}

/// Adds dashboards whose tiles are about some lanes, by their names or by a setting, or about none.
void addDashboardsWithTiles(std::vector<Event>& events) {
    const auto anyVerdict = [] { return anyOf({Verdict::Healthy, Verdict::Healthy, Verdict::Attention}); };
    for (Event& event : events)
        if (auto* declaration = std::get_if<Declaration>(&event); declaration != nullptr && oneIn(8))
            declaration->settings.tiles = {"gatus/Nightly"};
    for (const char* name : {"gatus", "status-page"}) {
        std::vector<Tile> tiles;
        for (int count = anyOf({0, 1, 4}); count > 0; --count) {
            if (tiles.empty() || oneIn(2)) {
                tiles.clear();
                for (const char* tile : {"Lane 1", "Lane 2", "Lane 3", "Nightly", "OUTSIDE"})
                    if (oneIn(2))
                        tiles.push_back({tile, anyVerdict()});
            }
            const Instant observed = anyMoment() + count * 1s;
            events.emplace_back(Dashboard{.name = name,
                                          .verdict = anyVerdict(),
                                          .observedAt = observed,
                                          .validity = {observed + 1h},
                                          .tiles = Tiles(tiles)});
        }
    }
}

/// What `dashboards` says. An export cannot date a finding from before `from`.
Json reviewFrom(const Workspace& workspace, const StatusQuery& query, Instant from) {
    DashboardReview review = orRefuse(reviewDashboards(workspace, query, from));
    for (ReviewedDashboard& dashboard : review.dashboards) {
        for (ReviewedTile& tile : dashboard.tiles) {
            tile.isOlder = tile.since <= from;
            tile.since = std::max(tile.since, from);
        }
    }
    return report(review, {}).json();
}

Ledger ledgerHolding(const std::vector<Event>& events) {
    Ledger ledger = Ledger::inMemory();
    orRefuse(ledger.append(events, at("2027-01-01T00:00Z")));
    return ledger;
}

/// What `status`, `history`, `dashboards` and `incidents` say of those lanes at `asOf`, looking back to
/// `from`.
Json storyOf(const Workspace& workspace, const std::vector<std::string>& lanes, Instant from, Instant asOf) {
    const StatusQuery query{asOf, asOf, lanes};
    Json status = report(orRefuse(statusOf(workspace, query))).json();
    // Only a snapshot's status has its spans, which the history below has too.
    status.erase("falseGreen");
    // An incident that closed at `from` was no longer open when the history began.
    IncidentList incidents = orRefuse(incidentsOf(workspace, query, from));
    for (LaneIncidents& lane : incidents.lanes)
        std::erase_if(lane.incidents, [&](const Incident& each) { return each.closedAt == from; });
    return {{"status", std::move(status)},
            {"history", report(orRefuse(historyOf(workspace, from, query)), Zone()).json()},
            {"dashboards", reviewFrom(workspace, query, from)},
            {"incidents", report(incidents).json()}};
}

void requireSameStory(const Json& reopened, const Json& original, const std::string& where) {
    if (reopened != original)
        require(false, shortened(Json::diff(reopened, original).dump(), 600) + '\n' + where);
}

void checkReopening(const std::vector<Event>& events, Instant from, Instant asOf) {
    const Workspace ledger = Workspace::of(ledgerHolding(events));
    const Workspace source = oneIn(2) ? ledger : opened(linesOf(events));
    const Result<std::string> text = exportSnapshot(source, {asOf, {}, from});
    if (!text && text.error().code == ProblemCode::NoLanes)
        return;
    const Workspace reopened = opened(orRefuse(text));
    for (const Instant replayed : {asOf, from, from + (asOf - from) / 2})
        requireSameStory(storyOf(reopened, {}, from, replayed), storyOf(ledger, {}, from, replayed),
                         fmt::format("from {} to {}, at {}\n{}", formatInstant(from), formatInstant(asOf),
                                     formatInstant(replayed), linesOf(events)));
    if (oneIn(4))
        requireSameStory(
            storyOf(opened(orRefuse(exportSnapshot(reopened, {asOf, {}, from}))), {}, from, asOf),
            storyOf(ledger, {}, from, asOf), "exported again\n" + linesOf(events));
}

TEST(ExportProperty, ItReopensAndReplaysAsTheLedgerStood) {
    checkProperty(150, [] {
        std::vector<Event> events = withAnyCalendars(oneIn(3) ? anyPolledEvents() : anyEvents());
        addWhatPeopleWrite(events);
        addDashboardsWithTiles(events);
        if (oneIn(4))
            events.emplace_back(Rename{"lane-1", "renamed", anyMoment()});
        const auto [from, asOf] = std::minmax({anyMoment(), anyMoment()});
        checkReopening(events, from, asOf);
    });
}

TEST(ExportProperty, ItKeepsARhythmAndALongIncidentFromBeforeItsSpan) {
    checkProperty(40, [] {
        const Instant asOf = anyMoment() + std::chrono::days(anyInt(3, longHistoryDays + 5));
        checkReopening(anyLongEvents(), asOf - 24h, asOf);
    });
}

TEST(ExportProperty, ASelectionWithoutOutputKeepsItsVerdictsAndNothingElse) {
    checkProperty(60, [] {
        std::vector<Event> events = oneIn(2) ? anyPolledEvents() : anyEvents();
        events.emplace_back(Declaration{"lane-3", at("00:00") - 1min, {.needs = {"lane-2"}}});
        addWhatPeopleWrite(events);
        addDashboardsWithTiles(events);
        for (Event& event : events)
            if (auto* run = std::get_if<stillgreen::Run>(&event); run != nullptr && run->lane != "lane-3")
                run->url = "https://example.com/OUTSIDE";
        const Workspace ledger = Workspace::of(ledgerHolding(events));
        const auto [from, asOf] = std::minmax({anyMoment(), anyMoment()});
        const Result<std::string> text = exportSnapshot(ledger, {asOf, {"lane-3"}, from, false});
        if (!text && text.error().code == ProblemCode::NoLanes)
            return;
        for (const char* secret : {"PRIVATE", "OUTSIDE", "constant", R"(\"lane\":\"lane-2\")"})
            require(!contains(orRefuse(text), secret), secret + ('\n' + *text));
        // An incident does not name a cause outside the selection, nor is a tile's past pairing with one
        // known.
        requireSameStory(storyOf(opened(*text), {}, from, asOf)["status"],
                         storyOf(ledger, {"lane-3"}, from, asOf)["status"], linesOf(events));
        requireSameStory(storyOf(opened(*text), {}, from, asOf)["history"]["lanes"],
                         storyOf(ledger, {"lane-3"}, from, asOf)["history"]["lanes"], linesOf(events));
    });
}

Json& historyTextIn(Json& snapshot) {
    return snapshot["records"][0]["claims"][1]["text"];
}

/// Gives the history the hash that a careful forger would.
void rehash(Json& snapshot) {
    snapshot["records"][0]["sources"][1]["contentHash"] = sha256(historyTextIn(snapshot).get<std::string>());
}

TEST(Export, SecretsInADescriptionOrARunbookAreRedacted) {
    const Sandbox box;
    box.must({"lane", "add", "job", "--description", "Nightly. DB_PASS=hunter4"});
    box.must({"lane", "set", "job", "--runbook", "https://ana:hunter5@wiki.example.com/job?token=hunter6"});
    box.must({"report", "job", "failed"});
    box.must({"export", "-o", "shared.json"});
    EXPECT_THAT(
        box.read("shared.json"),
        testing::AllOf(HasSubstr("Nightly."), HasSubstr("wiki.example.com/job"), Not(HasSubstr("hunter"))));
    EXPECT_EQ(box.run({"verify", "shared.json"}).status, 0);
}

TEST(ExportProperty, AnEditedCopyIsRefused) {
    checkProperty(60, [] {
        const Workspace events = opened(linesOf(anyEvents()));
        const Json original = Json::parse(orRefuse(exportSnapshot(events, {anyMoment()})));
        const auto isRefused = [](const Json& edited) {
            const Result<Workspace> reopened = tryOpen(edited.dump());
            return !reopened && reopened.error().code == ProblemCode::AssessmentMismatch;
        };
        Json edited = original;
        auto& text = historyTextIn(edited).get_ref<std::string&>();
        text[anyInt(0, static_cast<int>(text.size()) - 1)] = '#';
        require(isRefused(edited), "a changed byte");

        edited = original;
        edited["records"][0]["claims"].erase(1);
        require(isRefused(edited), "a missing part");

        // With its runs turned to failures, a healthy lane cannot give the scenario's answer.
        edited = original;
        auto& lines = historyTextIn(edited).get_ref<std::string&>();
        while (contains(lines, "\"success\""))
            lines = replaced(lines, "\"success\"", "\"failed\"");
        rehash(edited);
        if (contains(original["scenario"]["receipts"].dump(), "\"success\""))
            require(isRefused(edited), "other outcomes under a matching hash");
    });
}

struct Exporting : testing::Test {
    Sandbox box;

    void SetUp() override {
        box.write(
            "events.jsonl",
            R"({"type":"lane","id":"load","at":"2026-07-26T00:00Z","cron":"0 2 * * *","require":["rows >= 1000"],"tags":["etl"]}
{"type":"lane","id":"index","at":"2026-07-28T00:00Z","cron":"0 2 * * *"}
{"type":"lane","id":"sync","at":"2026-07-28T00:00Z","cron":"0 2 * * *"}
{"type":"run","lane":"load","endedAt":"2026-07-26T02:05Z","outcome":"success","metrics":{"rows":1200}}
{"type":"run","lane":"load","endedAt":"2026-07-27T02:05Z","outcome":"success","metrics":{"rows":12}}
{"type":"run","lane":"load","endedAt":"2026-07-28T02:05Z","outcome":"success","metrics":{"rows":12},"output":"only twelve","configuration":"f1ngerpr1nt"}
{"type":"ack","lane":"load","at":"2026-07-27T03:00Z","by":"ana","note":"asked the vendor"}
{"type":"run","lane":"index","run":"i1","startedAt":"2026-07-28T02:00Z","endedAt":"2026-07-28T14:00Z","outcome":"failed","output":"from the future"}
{"type":"run","lane":"sync","endedAt":"2026-07-28T02:01Z","outcome":"failed"}
{"type":"pause","lane":"sync","at":"2026-07-28T04:00Z"}
{"type":"alias","lane":"sync","at":"2026-07-28T00:00Z","system":"healthchecks","number":"f1ngerpr1nt"}
{"type":"dashboard","name":"board","verdict":"healthy","observedAt":"2026-07-27T01:00Z"})");
        box.must({"import", "events.jsonl"});
    }

    std::string exported(std::vector<std::string> more = {}) const {
        more.insert(more.begin(), {"export", "--as-of", "2026-07-28T13:00Z", "-o", "out.json"});
        box.must(std::move(more));
        return box.read("out.json");
    }
};

TEST_F(Exporting, KeepsReasonsIncidentsAndFalseGreen) {
    EXPECT_THAT(exported(), testing::AllOf(HasSubstr("only twelve"), Not(HasSubstr("from the future")),
                                           Not(HasSubstr("f1ngerpr1nt"))));
    EXPECT_EQ(box.ask({"status", "out.json"}, {"/lanes/*/reason", "/falseGreen/0/from"}),
              "unmet hung paused 2026-07-27T13:00:00Z");
    EXPECT_THAT(box.run({"status", "out.json"}).out, HasSubstr("at least 1 d"));
    EXPECT_EQ(box.ask({"incidents", "out.json"}, {"/incidents/0/openedAt", "/incidents/0/acknowledgedBy"}),
              "2026-07-27T02:05:00Z ana");
    EXPECT_EQ(box.ask({"verify", "out.json"}, {"/historyFrom"}), "2026-07-27T13:00:00Z");

    const Finished earlier = box.run({"status", "out.json", "--as-of", "2026-07-27T12:00Z"});
    EXPECT_EQ(earlier.status, 3);
    EXPECT_THAT(earlier.err, HasSubstr("cannot tell how things stood before 2026-07-27T13:00:00Z"));
    exported({"--from", "2026-07-26T00:00Z"});
    EXPECT_EQ(box.ask({"status", "out.json", "--as-of", "2026-07-26T12:00Z"}, {"/standing"}), "healthy");
    EXPECT_EQ(box.ask({"export", "--from", "2099-01-01T00:00Z"}, {"/error/code"}), "usage");
}

TEST_F(Exporting, LeavesOutOutputNotesAndOtherLanes) {
    const std::string text = exported({"--no-output", "--tag", "etl"});
    for (const char* absent : {"only twelve", "asked the vendor", "index", "sync"})
        EXPECT_THAT(text, Not(HasSubstr(absent)));
    EXPECT_EQ(box.ask({"incidents", "out.json"}, {"/incidents/*/acknowledgedBy"}), "ana");

    const std::string foreign = box.must({"export", samplePath("stale-dashboard"), "--no-output"});
    EXPECT_THAT(foreign, Not(HasSubstr("link check")));
}

TEST_F(Exporting, DiffGivesTheTrueReasons) {
    exported();
    box.must({"export", "--as-of", "2026-07-28T02:30Z", "-o", "night.json"});
    EXPECT_EQ(
        box.ask({"diff", "night.json", "out.json"}, {"/lanes/*/before/reason", "/lanes/*/after/reason"}),
        "new failed hung paused");
    box.must({"export", "--as-of", "2026-07-28T13:00Z", "--no-output", "-o", "bare.json"});
    EXPECT_EQ(box.ask({"diff", "out.json", "bare.json"}, {"/lanes"}), "[]");
}

TEST(ReleasedExport, OpensAndSaysWhatItCannotKnow) {
    const Sandbox box;
    const std::string file = harness::sourcePath("tests/fixtures/export-without-history.json");
    EXPECT_EQ(box.ask({"status", file}, {"/lanes/*/state"}), "attention missing not_due");
    EXPECT_THAT(box.run({"status", file}).out,
                testing::AllOf(HasSubstr("carries no history"), HasSubstr("exact reason not known"),
                               HasSubstr("since when is not known"), Not(HasSubstr("under 1 s"))));
    EXPECT_THAT(box.run({"incidents", file}).err, HasSubstr("not known"));
    EXPECT_EQ(box.run({"status", file, "--as-of", "2026-07-28T12:00Z"}).status, 3);
}

TEST(LargeExport, OpensAgainThoughItsHistoryIsLargerThanATextValue) {
    std::vector<Event> events;
    for (int hour = 0; hour < 2; ++hour) {
        std::string output;
        while (output.size() + 4 <= limits::textBytes)
            output += "é\"\n";
        events.emplace_back(stillgreen::Run{.lane = "job",
                                            .endedAt = at("01:00") + hour * 1h,
                                            .outcome = Outcome::Failed,
                                            .output = std::move(output)});
    }
    const Workspace reopened = opened(orRefuse(exportSnapshot(opened(linesOf(events)), {at("12:00")})));
    EXPECT_TRUE(reopened.snapshot()->fleet()->lanes.at(0)->runs().front().output ==
                std::get<stillgreen::Run>(events.front()).output);
}

TEST(LargeExport, ALedgerThatIsReadInPartsKeepsEveryLaneAndItsInputs) {
    std::vector<Event> events;
    for (int lane = 0; lane < 600; ++lane) {
        const std::string id = fmt::format("lane-{:03}", lane);
        LaneSettings settings;
        if (lane > 0)
            settings.needs = {"lane-000"};
        events.emplace_back(Declaration{id, at("00:00"), settings});
        events.emplace_back(stillgreen::Run{.lane = id,
                                            .endedAt = at(lane == 0 ? "01:00" : "02:00"),
                                            .outcome = lane == 0 ? Outcome::Failed : Outcome::Success});
    }
    const Workspace ledger = Workspace::of(ledgerHolding(events));
    const Workspace reopened = opened(orRefuse(exportSnapshot(ledger, {at("12:00"), {}, at("03:00")})));
    EXPECT_EQ(storyOf(reopened, {}, at("03:00"), at("12:00")), storyOf(ledger, {}, at("03:00"), at("12:00")));
}

TEST(SpooledExport, HasALaneThatOnlyTheSpoolKnows) {
    const Sandbox box;
    const Ledger ledger(box.path("ledger.db"));
    const auto runOf = [](const char* lane, Outcome outcome) {
        return stillgreen::Run{.lane = lane, .endedAt = at("01:00"), .outcome = outcome};
    };
    orRefuse(ledger.append({runOf("stored", Outcome::Success)}, later()));
    orRefuse(ledger.spool(runOf("spooled", Outcome::Failed)));
    EXPECT_EQ(pick(orRefuse(exportSnapshot(Workspace::of(ledger), {at("02:00")})),
                   {"/assessment/laneAssessments/*/state"}),
              "attention healthy");
}

} // namespace
} // namespace stillgreen
