#include "app/workspace/exported_dashboards.h"

#include "core/reconcile/dashboard_judge.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// Tells which tiles are about some selected lanes, where another lane may have the better claim to one.
class TileFilter {
public:
    TileFilter(std::span<const std::string> ids, const Fleet& all, Instant asOf) : ids_(ids), asOf_(asOf) {
        for (const LanePointer& lane : all.lanes) {
            const ComparedLane compared = ComparedLane::of(*lane, asOf, std::nullopt);
            if (lane->existsAt(asOf))
                amongAll_.setLane(compared);
            if (!isSelected(lane->id()))
                continue;
            if (lane->existsAt(asOf))
                amongSelected_.setLane(compared);
            addKeys(compared);
            for (const Declaration& settings : lane->settingsHistory())
                addKeys(ComparedLane::of(*lane, settings.at, std::nullopt));
        }
    }

    Dashboard filtered(Dashboard dashboard) {
        const std::vector<TileVerdict> byAll = pairedBy(amongAll_, dashboard);
        const std::vector<TileVerdict> bySelected = pairedBy(amongSelected_, dashboard);
        std::vector<Tile> kept;
        for (std::size_t position = 0; position < byAll.size(); ++position) {
            const TileVerdict& paired = byAll[position];
            const bool isAboutSelected =
                std::ranges::any_of(paired.lanes, [&](const std::string& id) { return isSelected(id); });
            // A tile may have been about a lane that has since been retired, or has other settings.
            const bool wasAboutSelected =
                bySelected[position].lanes.empty() &&
                std::ranges::any_of(TilePairing::keysOf(dashboard.name, paired.tile),
                                    [&](const std::string& key) { return keysEver_.contains(key); });
            if (isAboutSelected || wasAboutSelected)
                kept.push_back(paired.tile);
            if (!isAboutSelected && !paired.lanes.empty())
                dashboard.coversOtherLanes = true;
        }
        dashboard.tiles = Tiles(std::move(kept));
        return dashboard;
    }

private:
    bool isSelected(const std::string& id) const { return std::ranges::binary_search(ids_, id); }

    void addKeys(const ComparedLane& lane) {
        std::ranges::move(TilePairing::keysOf(lane), std::inserter(keysEver_, keysEver_.end()));
    }

    std::vector<TileVerdict> pairedBy(DashboardJudge& dashboardJudge, const Dashboard& dashboard) const {
        dashboardJudge.compare(std::array{&dashboard}, asOf_);
        return std::move(dashboardJudge.comparison().dashboards.front().tiles);
    }

    std::span<const std::string> ids_;
    Instant asOf_;
    DashboardJudge amongAll_;
    DashboardJudge amongSelected_;
    std::set<std::string> keysEver_;
};

} // namespace

std::vector<Dashboard> dashboardsDuring(const Fleet& fleet, Instant from, Instant to) {
    std::map<std::string_view, Instant> inForceAtFirst;
    for (const Dashboard& each : fleet.dashboards)
        if (each.observedAt <= from)
            inForceAtFirst[each.name] = each.observedAt;
    std::vector<Dashboard> during;
    for (const Dashboard& each : fleet.dashboards)
        if (each.observedAt <= to && (each.observedAt > from || each.observedAt == inForceAtFirst[each.name]))
            during.push_back(each);
    return during;
}

Result<void> keepTilesAbout(std::span<const std::string> ids, std::span<Dashboard> dashboards,
                            const Workspace& workspace, Instant asOf) {
    if (std::ranges::all_of(dashboards, &Tiles::empty, &Dashboard::tiles))
        return {};
    TileFilter filter(ids, *TRY(workspace.fleet({asOf, asOf})), asOf);
    // For each dashboard: the tiles that it last had, and that observation without the others' tiles.
    std::map<std::string, std::pair<Tiles, Dashboard>> last;
    for (Dashboard& dashboard : dashboards) {
        if (dashboard.tiles.empty())
            continue;
        auto& [tiles, filtered] = last[dashboard.name];
        if (std::exchange(tiles, dashboard.tiles) != dashboard.tiles)
            filtered = filter.filtered(dashboard);
        dashboard.tiles = filtered.tiles;
        dashboard.coversOtherLanes = dashboard.coversOtherLanes || filtered.coversOtherLanes;
    }
    return {};
}

} // namespace stillgreen
