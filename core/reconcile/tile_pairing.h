#pragma once

#include "core/reconcile/lane.h"
#include "core/reconcile/reason.h"

#include <unordered_map>

namespace stillgreen {

/// What a comparison with dashboards needs to know of a lane that exists.
struct ComparedLane {
    std::string id;
    std::string label;
    std::vector<std::string> tiles; ///< The lane's setting `tiles`.
    /// Empty for a lane that was not asked about. Such a lane is paired with tiles, and never judged.
    std::optional<Reason> reason;

    [[nodiscard]] static ComparedLane of(const Lane& lane, Instant instant, std::optional<Reason> reason);
};

/// Finds the lanes that a tile is about. Lanes and tiles each have keys, made from their names and from the
/// setting `tiles`, and they meet where a key is equal.
class TilePairing {
public:
    using Lanes = std::span<const ComparedLane* const>;

    [[nodiscard]] static std::vector<std::string> keysOf(const ComparedLane& lane);
    /// The first key is that of the tile's name. The others are what a setting may call the tile.
    [[nodiscard]] static std::vector<std::string> keysOf(std::string_view dashboard, const Tile& tile);

    /// `lane` must stay where it is, with the same keys, until it is removed.
    void add(const ComparedLane& lane, std::span<const std::string> keys);
    void remove(const ComparedLane& lane, std::span<const std::string> keys);

    /// The lanes whose setting names the tile, or else the one lane whose name fits it. They are sorted by
    /// id.
    [[nodiscard]] std::vector<const ComparedLane*> lanesOf(std::span<const std::string> tileKeys) const;
    /// Every lane whose name fits the tile, in no order.
    [[nodiscard]] Lanes namesakesOf(std::span<const std::string> tileKeys) const;

private:
    Lanes under(const std::string& key) const;

    std::unordered_map<std::string, std::vector<const ComparedLane*>> lanes_;
};

/// The value of the setting `tiles` that names this tile.
[[nodiscard]] std::string settingFor(std::string_view dashboard, const Tile& tile);
/// Whether `setting`, a value of the setting `tiles`, names this tile. Case makes no difference.
[[nodiscard]] bool namesTile(std::string_view setting, std::string_view dashboard, const Tile& tile);

} // namespace stillgreen
