#include "app/dashboards/review_report.h"
#include "core/ledger/migrations.h"
#include "core/reconcile/live_assessment.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// The rule of docs/dashboards.md, restated for one instant with no index and no memory.
class PlainDashboardRule {
public:
    PlainDashboardRule(const Fleet& fleet, Instant asOf) : asOf_(asOf) {
        for (const LanePointer& lane : fleet.lanes)
            if (lane->existsAt(asOf))
                lanes_.push_back(judge(*lane, asOf));
    }

    std::string ofTile(const Dashboard& dashboard, const Tile& tile) const {
        const std::vector<LaneVerdict> lanes = lanesOf(dashboard, tile);
        if (lanes.empty())
            return "unbacked";
        if (std::ranges::any_of(lanes, isFailing))
            return tile.verdict == Verdict::Healthy ? "false_green" : "agrees";
        if (std::ranges::count(lanes, Reason::Unobserved, &LaneVerdict::reason) > 0 || !hasHealthy(lanes))
            return "unknown";
        return tile.verdict == Verdict::Healthy ? "agrees" : "false_red";
    }

    std::string ofDashboard(const Dashboard& dashboard) const {
        std::set<std::string> findings;
        for (const Tile& tile : dashboard.tiles.all())
            findings.insert(ofTile(dashboard, tile));
        findings.erase("unbacked");
        const bool hasTrouble = std::ranges::any_of(lanes_, isFailing);
        const bool isGreen = dashboard.verdict == Verdict::Healthy;
        if (findings.contains("false_green") || (findings.empty() && isGreen && hasTrouble))
            return "false_green";
        if (findings.contains("false_red") ||
            (findings.empty() && !isGreen && !hasTrouble && hasHealthy(lanes_)))
            return "false_red";
        return "agrees";
    }

private:
    static bool isFailing(const LaneVerdict& lane) {
        return isTrouble(lane.state()) && lane.reason != Reason::Unobserved;
    }

    static bool hasHealthy(const std::vector<LaneVerdict>& lanes) {
        return std::ranges::count(lanes, Reason::Succeeded, &LaneVerdict::reason) > 0;
    }

    static std::string bare(std::string name) {
        std::erase_if(name, [](char each) { return std::isalnum(each) == 0; });
        return asciiLower(name);
    }

    std::vector<LaneVerdict> lanesOf(const Dashboard& dashboard, const Tile& tile) const {
        std::vector<LaneVerdict> bySetting;
        std::vector<LaneVerdict> byName;
        for (const LaneVerdict& each : lanes_) {
            const LaneSettings& settings = each.lane->settingsAt(asOf_);
            if (std::ranges::count(settings.tiles, dashboard.name + '/' + tile.name) > 0)
                bySetting.push_back(each);
            if (bare(each.lane->id()) == bare(tile.name) || bare(settings.label) == bare(tile.name))
                byName.push_back(each);
        }
        return bySetting.empty() && byName.size() == 1 ? byName : bySetting;
    }

    Instant asOf_;
    std::vector<LaneVerdict> lanes_;
};

bool isFalseGreenAt(std::span<const FalseGreen> spans, Instant instant) {
    return std::ranges::any_of(spans, [&](const FalseGreen& each) { return each.span.contains(instant); });
}

TEST(DashboardRule, AHistoryAnInstantAndALiveViewAgreeWithThePlainRule) {
    checkProperty(60, [] {
        const std::vector<Event> events = anyEvents();
        const auto fleet = std::make_shared<const Fleet>(orRefuse(fleetFrom(events)));
        const History whole = historyOf(*fleet, at("00:00"), at("15:00"));
        LiveAssessment live;
        live.replaceAll(*fleet, at("00:00"));
        for (Instant asOf = at("00:00"); asOf < at("14:00"); asOf += 35min) {
            const std::string where = formatInstant(asOf) + '\n' + linesOf(events);
            const PlainDashboardRule plain(*fleet, asOf);
            const Dashboard* naive = fleet->dashboardAt(asOf);
            bool misleads = false;
            for (const Dashboard* each : fleet->dashboardsAt(asOf)) {
                const std::string finding = plain.ofDashboard(*each);
                const auto own = std::ranges::find(whole.dashboards, each->name, &DashboardHistory::name);
                const auto holds = [&](const Span& span) { return span.contains(asOf); };
                require(isFalseGreenAt(own->falseGreen, asOf) == (finding == "false_green"), where);
                require(std::ranges::any_of(own->falseRed, holds) == (finding == "false_red"), where);
                if (finding == "false_green" && each->verdict == Verdict::Healthy)
                    std::tie(naive, misleads) = std::pair(each, true);
            }
            for (const DashboardVerdict& each : historyOf(*fleet, at("00:00"), asOf).comparison.dashboards)
                for (const TileVerdict& tile : each.tiles)
                    require(nameOf(tile.finding) == plain.ofTile(each.dashboard, tile.tile), where);
            require(assess(fleet, asOf).dashboard == naive, "the naive answer at " + where);
            live.moveTo(asOf);
            if (naive == nullptr)
                continue;
            require(*live.assessment().dashboard == *naive, "the live view at " + where);
            require(isFalseGreenAt(whole.falseGreen, asOf) == misleads,
                    "the naive answer's span at " + where);
        }
    });
}

struct StoredDashboards : OnEachEngine {
    static Dashboard polled(Instant observedAt, Verdict backup) {
        return {.name = "wall",
                .verdict = backup,
                .observedAt = observedAt,
                .validity = {observedAt + 15min},
                .tiles = Tiles({{"backup", backup}, {"export", Verdict::Healthy}})};
    }

    std::size_t listsOfTiles() const {
        std::size_t count = 0;
        orRefuse(ledger.dump([&](std::string_view line) { count += contains(line, R"("tiles":)") ? 1 : 0; }));
        return count;
    }

    Dashboard readAt(Instant instant) const {
        return *orRefuse(ledger.read({instant, instant})).dashboardAt(instant);
    }
};

INSTANTIATE_TEST_SUITE_P(, StoredDashboards, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& engine) { return engine.param; });

TEST_P(StoredDashboards, UnchangedTilesAreStoredOnceAndSurviveALateObservationAndAPrune) {
    for (const char* time : {"01:00", "02:00", "03:00", "05:00"})
        orRefuse(ledger.append({polled(at(time), Verdict::Healthy)}, later()));
    EXPECT_EQ(listsOfTiles(), 1);
    EXPECT_EQ(orRefuse(ledger.append({polled(at("03:00"), Verdict::Healthy)}, later())).stored, 0);

    orRefuse(ledger.append({polled(at("04:00"), Verdict::Attention)}, later()));
    EXPECT_EQ(orRefuse(ledger.prune({.horizon = {at("04:30")}})).count(EventKind::Dashboard), 2);
    EXPECT_EQ(readAt(at("04:30")), polled(at("04:00"), Verdict::Attention));
    EXPECT_EQ(readAt(at("05:00")), polled(at("05:00"), Verdict::Healthy));
}

TEST_P(StoredDashboards, AReferenceToTilesThatAreNowhereIsRefused) {
    const Dashboard orphan{.name = "wall",
                           .observedAt = at("02:00"),
                           .validity = {at("03:00")},
                           .tilesFrom = at("01:00"),
                           .tilesHash = "00"};
    EXPECT_THAT(problemOf(ledger.append({orphan}, later())).message, HasSubstr("which are missing"));
}

TEST_P(StoredDashboards, ThoseOfFormat3AreToldApartBeforeAndAfterItsMigration) {
    const std::vector<Event> events{Dashboard{"wall", Verdict::Healthy, at("08:00"), {at("12:00")}},
                                    Dashboard{"Gatus", Verdict::Attention, at("08:30"), {at("12:00")}}};
    const std::string fixture = harness::sourcePath("tests/fixtures/ledger-v3");
    // Format 3 filed every dashboard under the empty subject.
    std::string inserts;
    for (int sequence = 1000; const Event& event : events)
        inserts += fmt::format("INSERT INTO {}events (sequence, kind, subject, at, body) VALUES ({}, "
                               "'dashboard', '', {}, '{}');",
                               database ? "stillgreen." : "", ++sequence,
                               instantOf(event).time_since_epoch().count(), eventLine(event));
    if (database) {
        database->execute(orRefuse(readBytes(fixture + ".sql")) + inserts);
    } else {
        box.write("data/ledger.db", orRefuse(readBytes(fixture + ".db")));
        box.shell("sqlite3 data/ledger.db " + shellWord(inserts));
    }
    const auto naive = [&] {
        return pick(statusText(Workspace::of(ledger), at("09:00")), {"/dashboard/name"});
    };
    EXPECT_EQ(naive(), "wall");
    EXPECT_EQ(orRefuse(ledger.append(events, later())).stored, 0);
    EXPECT_EQ(orRefuse(ledger.examine(later())).store.formatVersion, ledgerFormatVersion);
    EXPECT_EQ(naive(), "wall");
}

TEST_P(StoredDashboards, AreReviewedAsTheWholeListOfEventsIs) {
    checkProperty(25, [&] {
        std::vector<Event> events = anyEvents();
        const Workspace file = opened(linesOf(events));
        ledger = fresh();
        shuffle(events);
        const auto middle = events.begin() + std::ssize(events) / 2;
        orRefuse(ledger.append({events.begin(), middle}, later()));
        orRefuse(ledger.append({middle, events.end()}, later()));
        const auto lanes = orRefuse(file.fleet({later(), later()}))->lanes;
        for (Instant asOf = at("02:00"); asOf < at("14:00"); asOf += 175min) {
            StatusQuery query{asOf};
            if (!lanes.empty() && oneIn(2) && lanes.front()->existsAt(asOf))
                query.lanes = {lanes.front()->id()};
            const auto answer = [&](const Workspace& workspace) {
                return report(orRefuse(reviewDashboards(workspace, query, {})), {}).json();
            };
            require(answer(Workspace::of(ledger)) == answer(file),
                    formatInstant(asOf) + '\n' + linesOf(events));
        }
    });
}

} // namespace
} // namespace stillgreen
