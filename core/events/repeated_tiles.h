#pragma once

#include "core/events/events.h"

/// A dashboard that is polled every minute seldom changes, so its tiles are written once. A later observation
/// names the earlier one that has them, by its time and by the hash of the tiles. It never means "the same as
/// the one before", so observations may still arrive in any order.
namespace stillgreen {

[[nodiscard]] std::string hashOf(const Tiles& tiles);

/// Replaces the tiles of `dashboard` with a reference, if they repeat those of `earlier`. `earlier` is an
/// observation of the same dashboard, and may hold a reference itself.
void referToRepeatedTiles(Dashboard& dashboard, const Dashboard& earlier);

/// Does the same throughout `dashboards`, which must be oldest first.
void referToRepeatedTiles(std::span<Dashboard> dashboards);

/// Replaces each reference with its tiles. Fails if they are not among `dashboards`.
[[nodiscard]] Result<void> restoreRepeatedTiles(std::span<Dashboard> dashboards);

} // namespace stillgreen
