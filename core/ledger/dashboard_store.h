#pragma once

#include "core/ledger/store.h"

/// How a ledger keeps dashboards. Each is filed under its name, and an observation whose tiles have not
/// changed refers to the earlier one that has them (core/events/repeated_tiles.h).
namespace stillgreen {

/// For each dashboard, visits its newest observation at or before `from`, and all later ones up to `to`.
void visitDashboards(Store& store, Instant from, Instant to, const Store::EventVisitor& visit);

/// The keys of the observations that hold the tiles of `dashboards`, and are not among them.
[[nodiscard]] std::vector<EventKey> missingTileSources(std::span<const Dashboard> dashboards);

/// When each dashboard's newest observation before `instant` was made, oldest first.
[[nodiscard]] std::vector<Instant> lastObservedBefore(std::span<const Dashboard> dashboards, Instant instant);

/// Visits enough runs of `lanes` that ended by `until` to count those that are newer than each of
/// `observedAt`, which is oldest first.
void visitNewerReceipts(Store& store, std::span<const std::string> lanes, std::span<const Instant> observedAt,
                        Instant until, const Store::RunVisitor& visit);

/// Gives the dashboards among `events` the form in which they are to be stored, or already are. Throws a
/// Refusal for one that refers to tiles which are nowhere.
void prepareDashboards(Store& store, std::span<Event> events);

} // namespace stillgreen
