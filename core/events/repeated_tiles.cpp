#include "core/events/repeated_tiles.h"

#include "core/base/checksum.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace stillgreen {

std::string hashOf(const Tiles& tiles) {
    std::uint64_t hash = 0;
    for (const Tile& tile : tiles.all())
        for (const std::string_view part :
             std::array<std::string_view, 4>{tile.name, nameOf(tile.verdict), tile.group, tile.status})
            hash = checksumOf(part, hash);
    return fmt::format("{:016x}", hash);
}

void referToRepeatedTiles(Dashboard& dashboard, const Dashboard& earlier) {
    if (dashboard.tiles.empty() || earlier.observedAt >= dashboard.observedAt)
        return;
    std::string hash = hashOf(dashboard.tiles);
    if (earlier.tilesHash != hash && earlier.tiles != dashboard.tiles)
        return;
    dashboard.tiles = {};
    dashboard.tilesFrom = earlier.tilesFrom.value_or(earlier.observedAt);
    dashboard.tilesHash = std::move(hash);
}

void referToRepeatedTiles(std::span<Dashboard> dashboards) {
    std::map<std::string_view, const Dashboard*> newest;
    for (Dashboard& dashboard : dashboards)
        if (const Dashboard* earlier = std::exchange(newest[dashboard.name], &dashboard))
            referToRepeatedTiles(dashboard, *earlier);
}

Result<void> restoreRepeatedTiles(std::span<Dashboard> dashboards) {
    if (std::ranges::all_of(dashboards, &std::string::empty, &Dashboard::tilesHash))
        return {};
    std::map<std::string, Tiles> byHash;
    for (const Dashboard& dashboard : dashboards)
        if (!dashboard.tiles.empty())
            byHash.emplace(hashOf(dashboard.tiles), dashboard.tiles);
    for (Dashboard& dashboard : dashboards) {
        if (!dashboard.tilesFrom)
            continue;
        const auto found = byHash.find(dashboard.tilesHash);
        if (found == byHash.end())
            return fail(
                ProblemCode::Schema,
                fmt::format("the dashboard {} at {} has the tiles that it had at {}, which are missing",
                            inQuotes(dashboard.name), formatInstant(dashboard.observedAt),
                            formatInstant(*dashboard.tilesFrom)),
                "Give that earlier line of the dump too, unchanged.");
        dashboard.tiles = found->second;
        dashboard.tilesFrom.reset();
        dashboard.tilesHash.clear();
    }
    return {};
}

} // namespace stillgreen
