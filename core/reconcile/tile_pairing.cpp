#include "core/reconcile/tile_pairing.h"

#include "core/base/name_folding.h"
#include "core/base/text.h"

#include <algorithm>

namespace stillgreen {

ComparedLane ComparedLane::of(const Lane& lane, Instant instant, std::optional<Reason> reason) {
    const LaneSettings& settings = lane.settingsAt(instant);
    return {lane.id(), settings.label, settings.tiles, reason};
}

// The key of a setting has a slash and that of a name has none, so the two kinds never meet.
std::vector<std::string> TilePairing::keysOf(const ComparedLane& lane) {
    const std::string_view lastPart = std::string_view(lane.id).substr(lane.id.rfind('/') + 1);
    std::vector<std::string> keys{foldedName(lane.id), foldedName(lastPart), foldedName(lane.label)};
    std::ranges::transform(lane.tiles, std::back_inserter(keys), asciiLower);
    std::erase(keys, "");
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    return keys;
}

std::vector<std::string> TilePairing::keysOf(std::string_view dashboard, const Tile& tile) {
    std::vector<std::string> keys{foldedName(tile.name), asciiLower(settingFor(dashboard, {tile.name}))};
    if (!tile.group.empty())
        keys.push_back(asciiLower(settingFor(dashboard, tile)));
    return keys;
}

void TilePairing::add(const ComparedLane& lane, std::span<const std::string> keys) {
    for (const std::string& key : keys)
        lanes_[key].push_back(&lane);
}

void TilePairing::remove(const ComparedLane& lane, std::span<const std::string> keys) {
    for (const std::string& key : keys)
        std::erase(lanes_[key], &lane);
}

TilePairing::Lanes TilePairing::under(const std::string& key) const {
    const auto found = lanes_.find(key);
    return found != lanes_.end() ? Lanes(found->second) : Lanes();
}

TilePairing::Lanes TilePairing::namesakesOf(std::span<const std::string> tileKeys) const {
    return under(tileKeys.front());
}

std::vector<const ComparedLane*> TilePairing::lanesOf(std::span<const std::string> tileKeys) const {
    std::vector<const ComparedLane*> lanes;
    for (const std::string& key : tileKeys.subspan(1))
        std::ranges::copy(under(key), std::back_inserter(lanes));
    if (const Lanes namesakes = namesakesOf(tileKeys); lanes.empty() && namesakes.size() == 1)
        return {namesakes.front()};
    std::ranges::sort(lanes, {}, &ComparedLane::id);
    lanes.erase(std::ranges::unique(lanes).begin(), lanes.end());
    return lanes;
}

std::string settingFor(std::string_view dashboard, const Tile& tile) {
    std::string setting = std::string(dashboard) + '/';
    if (!tile.group.empty())
        setting += tile.group + '/';
    return setting + tile.name;
}

bool namesTile(std::string_view setting, std::string_view dashboard, const Tile& tile) {
    const std::vector<std::string> keys = TilePairing::keysOf(dashboard, tile);
    return std::ranges::count(std::span(keys).subspan(1), asciiLower(setting)) > 0;
}

} // namespace stillgreen
