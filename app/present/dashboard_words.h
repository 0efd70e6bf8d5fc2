#pragma once

#include "app/present/tone.h"
#include "core/reconcile/dashboard_judge.h"

/// Findings about dashboards and tiles, in words.
namespace stillgreen {

/// `false green`, `no lane`
[[nodiscard]] std::string_view agreementInWords(Agreement finding);
[[nodiscard]] Tone toneOf(Agreement finding);

/// The tile's name, followed by its group if it has one: `App (EU)`.
[[nodiscard]] std::string tileLabel(const Tile& tile);
/// What the tile shows: `healthy`, `attention (paused)`.
[[nodiscard]] std::string shownBy(const Tile& tile);

/// A sentence for each dashboard that shows the lane as healthy while it is in trouble. It names the tiles.
[[nodiscard]] std::vector<std::string> stillGreenInWords(const DashboardComparison& comparison,
                                                         const std::string& lane);

} // namespace stillgreen
