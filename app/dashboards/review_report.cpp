#include "app/dashboards/review_report.h"

#include "app/present/dashboard_words.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/present/readings.h"
#include "core/base/transformed.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::size_t mostUnfoldedRows = 30;

std::size_t countTiles(const DashboardReview& review, Agreement finding) {
    std::size_t count = 0;
    for (const ReviewedDashboard& dashboard : review.dashboards)
        count += std::ranges::count(dashboard.tiles, finding, &ReviewedTile::finding);
    return count;
}

/// `1 tile is green over a failing job`, `3 tiles are green over failing jobs`, or empty.
std::string wrongTilesInWords(std::size_t count, std::string_view colour, std::string_view jobs) {
    if (count == 0)
        return {};
    if (count == 1)
        return fmt::format("1 tile is {} over a {} job", colour, jobs);
    return fmt::format("{} tiles are {} over {} jobs", count, colour, jobs);
}

std::vector<std::string> whatIsWrong(const DashboardReview& review) {
    std::vector<std::string> parts{
        wrongTilesInWords(countTiles(review, Agreement::FalseGreen), "green", "failing")};
    for (const ReviewedDashboard& each : review.dashboards)
        if (each.coversEveryLane && each.finding == Agreement::FalseGreen)
            parts.push_back(fmt::format("{} is green over {}", each.dashboard.name,
                                        counted(each.falselyGreen.size(), "failing job")));
    parts.push_back(wrongTilesInWords(countTiles(review, Agreement::FalseRed), "red", "healthy"));
    for (const ReviewedDashboard& each : review.dashboards)
        if (each.coversEveryLane && each.finding == Agreement::FalseRed)
            parts.push_back(each.dashboard.name + " is red while no job is failing");
    std::erase(parts, "");
    return parts;
}

Page::Table tileTable(std::span<const ReviewedTile* const> tiles, const Times& times) {
    Page::Table table{{"Finding", "Tile", "Shows", "Lane", "Evidence", "Since"}};
    for (const ReviewedTile* each : tiles)
        table.rows.push_back({{agreementInWords(each->finding), toneOf(each->finding)},
                              tileLabel(each->tile),
                              shownBy(each->tile),
                              each->lane,
                              evidenceInWords(*each, times),
                              wrongSinceInWords(*each, times)});
    return table;
}

void addTiles(Page& page, const ReviewedDashboard& dashboard, const Times& times, ReviewView view) {
    auto tiles = transformed(dashboard.tiles, [](const ReviewedTile& tile) { return &tile; });
    std::ranges::stable_sort(tiles, {}, &ReviewedTile::finding);
    std::map<Agreement, std::size_t> folded;
    if (view.problemsOnly || (view.onTerminal && tiles.size() > mostUnfoldedRows))
        std::erase_if(tiles, [&](const ReviewedTile* tile) {
            const bool isShown = isWrong(tile->finding) || !tile->candidates.empty();
            return !isShown && ++folded[tile->finding] > 0;
        });
    page.table(tileTable(tiles, times));
    std::vector<std::string> counts;
    for (const auto& [finding, count] : folded)
        counts.push_back(fmt::format("{} ({})", counted(count, "tile"), agreementInWords(finding)));
    if (!counts.empty())
        page.line({fmt::format("Not shown: {}.", listed(counts)), Tone::Muted});
}

void addDashboard(Page& page, const ReviewedDashboard& each, const DashboardReview& review, ReviewView view) {
    const Times& times = review.status->times;
    std::vector<Line> lines{fmt::format("It {}.", observationInWords(each, times))};
    if (const std::string wrong = timeWrongInWords(each); !wrong.empty())
        lines.emplace_back(fmt::format("Since {} it has been {}.", times.brief(review.from), wrong));
    if (each.coversEveryLane && !each.tiles.empty())
        lines.emplace_back("None of its tiles is about a lane, so it is held to all lanes as a whole.");
    if (each.coversEveryLane && !each.falselyGreen.empty())
        lines.emplace_back(fmt::format("In trouble under it: {}.", listed(each.falselyGreen)), Tone::Bad);
    page.heading(fmt::format("{}: {}", each.dashboard.name, findingInWords(each)))
        .paragraph(std::move(lines));
    addTiles(page, each, times, view);
}

void addUnwatched(Page& page, const DashboardReview& review, ReviewView view) {
    if (review.unwatched.empty())
        return;
    std::vector<const LaneVerdict*> lanes = review.unwatched;
    std::ranges::stable_sort(lanes, {}, &LaneVerdict::state);
    if (view.problemsOnly || (view.onTerminal && lanes.size() > mostUnfoldedRows))
        std::erase_if(lanes, [](const LaneVerdict* verdict) { return !isTrouble(verdict->state()); });
    Page::Table table{{"State", "Lane", "Evidence"}};
    for (const LaneVerdict* verdict : lanes)
        table.rows.push_back(
            {stateLine(verdict->reason), verdict->lane->id(), laneDetail(*verdict, review.status->times)});
    page.heading("Jobs with no tile").table(std::move(table));
    if (const std::size_t folded = review.unwatched.size() - lanes.size(); folded > 0)
        page.line({fmt::format("Not shown: {} not in trouble.", counted(folded, "job")), Tone::Muted});
}

/// Shows how to pair a tile, with one that needs it for the example.
void addPairingHint(Page& page, const DashboardReview& review) {
    if (review.status->assessment.lanes.empty())
        return;
    for (const ReviewedDashboard& each : review.dashboards) {
        const auto tile = std::ranges::find(each.tiles, Agreement::Unbacked, &ReviewedTile::finding);
        if (tile != each.tiles.end()) {
            page.line({"To say which lane a tile is about: stillgreen lane pair LANE " +
                           shellWord(settingFor(each.dashboard.name, tile->tile)),
                       Tone::Muted});
            return;
        }
    }
}

Page reviewPage(const DashboardReview& review, ReviewView view) {
    const Status& status = *review.status;
    Page page;
    page.paragraph({headlineOf(review),
                    {fmt::format("As of {}, from {}", status.times.full(status.times.asOf), status.source),
                     Tone::Muted}});
    if (review.dashboards.empty())
        page.line("Give a dashboard's file too, or import or poll one: Healthchecks, Gatus, Uptime Kuma, "
                  "Statuspage or Prometheus.");
    auto dashboards = transformed(review.dashboards, [](const ReviewedDashboard& each) { return &each; });
    std::ranges::stable_sort(dashboards, {}, &ReviewedDashboard::finding);
    for (const ReviewedDashboard* each : dashboards)
        addDashboard(page, *each, review, view);
    addUnwatched(page, review, view);
    if (!review.abandoned.empty())
        page.line({fmt::format("Left out, since it expired over 7 days ago: {}.", listed(review.abandoned)),
                   Tone::Muted});
    addPairingHint(page, review);
    if (status.readings)
        for (const Reading& reading : *status.readings)
            if (!remarksOn(reading).empty())
                addReading(page, reading);
    return page;
}

Json tileJson(const ReviewedTile& each) {
    return {{"name", each.tile.name},
            {"group", textOrNull(each.tile.group)},
            {"verdict", nameOf(each.tile.verdict)},
            {"lane", textOrNull(each.lane)},
            {"reason", valueOrNull(each.reason, [](Reason reason) { return nameOf(reason); })},
            {"finding", nameOf(each.finding)},
            {"since", each.isOlder ? Json() : toJson(each.since)},
            {"candidates", each.candidates}};
}

Json reviewedDashboardJson(const ReviewedDashboard& each, ReviewView view) {
    Json tiles = Json::array();
    for (const ReviewedTile& tile : each.tiles)
        if (!view.problemsOnly || isWrong(tile.finding))
            tiles.push_back(tileJson(tile));
    const auto seconds = [](Duration length) {
        return std::chrono::floor<std::chrono::seconds>(length).count();
    };
    return {{"name", each.dashboard.name},
            {"verdict", nameOf(each.dashboard.verdict)},
            {"observedAt", toJson(each.dashboard.observedAt)},
            {"stale", each.isStale},
            {"finding", nameOf(each.finding)},
            {"falseGreenSeconds", seconds(each.falseGreen)},
            {"falseRedSeconds", seconds(each.falseRed)},
            {"falselyGreenLanes", each.falselyGreen},
            {"tiles", std::move(tiles)}};
}

Json reviewJson(const DashboardReview& review, ReviewView view) {
    const auto dashboardJson = [&](const ReviewedDashboard& each) {
        return reviewedDashboardJson(each, view);
    };
    return {{"headline", headlineOf(review).pieces.front().text},
            {"asOf", toJson(review.status->times.asOf)},
            {"from", toJson(review.from)},
            {"dashboards", json::arrayOf(review.dashboards, dashboardJson)},
            {"unwatched", json::arrayOf(review.unwatched,
                                        [](const LaneVerdict* verdict) { return verdict->lane->id(); })}};
}

} // namespace

Line headlineOf(const DashboardReview& review) {
    if (review.dashboards.empty())
        return {"There is no dashboard to compare with the evidence.", Tone::Warning};
    if (review.status->assessment.lanes.empty())
        return {"There are no jobs to compare the dashboards with.", Tone::Warning};
    std::vector<std::string> parts = whatIsWrong(review);
    if (parts.empty())
        parts.emplace_back("No dashboard is known to be wrong");
    if (std::ranges::all_of(review.dashboards, &ReviewedDashboard::coversEveryLane) &&
        countTiles(review, Agreement::Unbacked) > 0)
        parts.emplace_back("no tile has the name of a job");
    if (const std::size_t count = countTiles(review, Agreement::Unknown); count > 0)
        parts.push_back(counted(count, "tile") + " cannot be checked");
    if (const std::size_t count = review.unwatched.size(); count > 0)
        parts.push_back(counted(count, "job") + (count == 1 ? " has no tile" : " have no tile"));
    if (parts.size() > 1)
        parts.back().insert(0, "and ");
    return {joinedParts(parts, ", ") + '.', review.hasFalseGreen() ? Tone::Bad : Tone::Strong};
}

std::string_view findingInWords(const ReviewedDashboard& dashboard) {
    return isWrong(dashboard.finding) ? agreementInWords(dashboard.finding) : "not found wrong";
}

std::string coverageInWords(const ReviewedDashboard& dashboard) {
    if (dashboard.coversEveryLane)
        return "held to all lanes as a whole";
    return fmt::format("{} of {} wrong",
                       std::ranges::count_if(dashboard.tiles, isWrong, &ReviewedTile::finding),
                       counted(dashboard.tiles.size(), "tile"));
}

std::string observationInWords(const ReviewedDashboard& dashboard, const Times& times) {
    return fmt::format("said {} at {}{}", nameOf(dashboard.dashboard.verdict),
                       times.brief(dashboard.dashboard.observedAt),
                       dashboard.isStale ? ", and is out of date" : "");
}

std::string timeWrongInWords(const ReviewedDashboard& dashboard) {
    std::vector<std::string> parts;
    for (const auto& [finding, length] :
         {std::pair{Agreement::FalseGreen, dashboard.falseGreen}, {Agreement::FalseRed, dashboard.falseRed}})
        if (length > Duration::zero())
            parts.push_back(fmt::format("{} for {}", agreementInWords(finding), lengthInWords(length)));
    return joinedParts(parts, " and ");
}

std::string evidenceInWords(const ReviewedTile& tile, const Times& times) {
    if (tile.evidence != nullptr)
        return laneDetail(*tile.evidence, times);
    return withPrefix("several lanes fit: ", listed(tile.candidates, "or", 4));
}

std::string wrongSinceInWords(const ReviewedTile& tile, const Times& times) {
    if (!isWrong(tile.finding))
        return {};
    return (tile.isOlder ? "before " : "") + times.brief(tile.since);
}

Report report(const DashboardReview& review, ReviewView view) {
    return Report{[&, view] { return reviewPage(review, view); },
                  [&, view] { return reviewJson(review, view); }}
        .dated(review.status->times.asOf, review.status->assessment.holdsUntil);
}

} // namespace stillgreen
