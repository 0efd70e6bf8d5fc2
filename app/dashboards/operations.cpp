#include "app/dashboards/operations.h"

#include "app/dashboards/review_report.h"
#include "app/operation/recording.h"
#include "app/operation/status_query.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

struct ReviewDashboards {
    std::vector<std::string> files;
    LaneSelector selector;
    std::optional<Instant> from;
    bool problemsOnly = false;
};

Result<DashboardReview> getReview(const ReviewDashboards& request, const Context& context) {
    const LaneSelection selection = TRY(selectFrom(request.selector, context, request.files));
    return reviewDashboards(selection.workspace, selection.query, request.from);
}

Reply showReview(const DashboardReview& review, const ReviewDashboards& request, const Options& options) {
    return {report(review, {request.problemsOnly, options.isOnTerminal}),
            exitAttentionIf(review.hasFalseGreen()),
            noteIfPruned(request.from, review.status->assessment.fleet->horizon)};
}

Operation reviewOperation() {
    return {
        .name = "dashboards",
        .summary = "Show which dashboards and tiles are wrong, and which jobs have no tile.",
        .details = "Exits 1 if a dashboard is green over a lane in trouble. With files it needs no ledger.",
        .example = "stillgreen dashboards checks.json cronjobs.json\nstillgreen dashboards --format markdown",
        .parameters = withReadingFlags(
            withSelectors(&ReviewDashboards::selector,
                          {evidenceFiles(&ReviewDashboards::files),
                           {&ReviewDashboards::from,
                            "--from",
                            "TIME",
                            "Count the time that each was wrong from here. By default, the last 7 days.",
                            {"from"}},
                           {&ReviewDashboards::problemsOnly,
                            "--problems",
                            "",
                            "List only the tiles that are wrong.",
                            {"problems"}},
                           asOfKey()})),
        .run = answeredBy(getReview, showReview),
        .reach = onServer(Role::Viewer),
        .endpoint = {.name = "get_dashboards",
                     .route = "GET /v1/dashboards",
                     .access = Endpoint::Access::Lanes,
                     .description =
                         "Each dashboard and tile beside the evidence: which are falsely green or red, "
                         "since when, and which lanes no tile watches. Narrow it with `problems`.",
                     .untrusted = "the names of dashboards and tiles"}};
}

/// Refuses a tile that no dashboard shows, since a mistyped one would silently pair with nothing.
Result<void> requireTile(const Fleet& fleet, const std::string& wanted, Instant now) {
    std::vector<std::string> known;
    for (const Dashboard* dashboard : fleet.dashboardsAt(now)) {
        for (const Tile& tile : dashboard->tiles.all()) {
            if (namesTile(wanted, dashboard->name, tile))
                return {};
            known.push_back(settingFor(dashboard->name, tile));
        }
    }
    return fail(ProblemCode::NothingFound, "no dashboard has the tile " + inQuotes(wanted),
                didYouMean(wanted, std::vector<std::string_view>(known.begin(), known.end()),
                           "Write it as DASHBOARD/TILE. `stillgreen dashboards` lists both."));
}

Result<StoredEvent> pairTile(const PairTile& request, const Context& context) {
    const Instant now = context.happenedAt({});
    const auto fleet = TRY(Workspace::of(context.ledger).fleet({now, now, {request.lane}}));
    const Lane& lane = *fleet->lane(request.lane);
    SettingsPatch patch{.given = {"tiles"}};
    patch.values.tiles = lane.settingsAt(now).tiles;
    const std::size_t removed = std::erase_if(patch.values.tiles, [&](const std::string& each) {
        return asciiLower(each) == asciiLower(request.tile);
    });
    if (request.removes && removed == 0)
        return fail(
            ProblemCode::NothingFound,
            fmt::format("the lane {} is not paired with {}", inQuotes(lane.id()), inQuotes(request.tile)),
            "A tile that matches a lane by name stays with it until it is paired with another.");
    if (!request.removes) {
        TRY(requireTile(*fleet, request.tile, now));
        patch.values.tiles.push_back(request.tile);
    }
    StoredEvent stored = TRY(recordEvent(
        context.ledger, Overlay{lane.id(), now, std::make_shared<const SettingsPatch>(std::move(patch))},
        context.now()));
    stored.sentence = fmt::format("The tile {} is {} about the lane {}.", request.tile,
                                  request.removes ? "no longer set to be" : "now", lane.id());
    return stored;
}

Reply showPairing(const StoredEvent& stored, const PairTile& request, const Options& /*options*/) {
    Reply reply{report(stored)};
    reply.undo = Request::of(PairTile{request.lane, request.tile, !request.removes});
    return reply;
}

} // namespace

Operation PairTile::operation() {
    return {.name = "lane pair",
            .summary = "Say that a dashboard's tile is about a lane.",
            .details =
                "It adds to the lane's setting `tiles`. A tile whose name matches one lane needs no pairing.",
            .example = "stillgreen lane pair db-backup 'Gatus/Nightly dump'",
            .parameters = {{&PairTile::lane, "LANE", "", "The lane's id.", {}, Presence::Required},
                           {&PairTile::tile,
                            "DASHBOARD/TILE",
                            "",
                            "The tile. Where its name repeats, DASHBOARD/GROUP/TILE.",
                            {},
                            Presence::Required},
                           {&PairTile::removes, "--remove", "", "Take the pairing back."}},
            .run = answeredBy(pairTile, showPairing),
            .reach = onServer(Role::Editor)};
}

Operations dashboardOperations() {
    return {reviewOperation(), PairTile::operation()};
}

} // namespace stillgreen
