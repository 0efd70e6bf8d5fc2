#pragma once

#include "app/present/status.h"

#include <unordered_map>

namespace stillgreen {

/// A workspace held in memory with its history worked out, so that any instant from `history.from`
/// on can be judged and drawn with no more reading. Immutable.
struct Timeline {
    Workspace workspace;
    std::shared_ptr<const Fleet> fleet; ///< Never null. It is empty if the workspace has only records.

    /// The lanes' changes of state. They continue past the last event, as if no more evidence arrived.
    History history;

    /// The earliest instant that was read. Only a ledger can hold events before it.
    Instant readFrom = distantPast;
    std::unordered_map<const Lane*, std::size_t> positions; ///< Each lane's index in `history.lanes`.

    /// The status at `asOf`. Its `falseGreen` is empty: use `history.falseGreen`.
    Status statusAt(Instant asOf, Instant now, const Zone& zone) const;

    /// The lane's changes of state, oldest first. Empty for a lane that never existed.
    std::span<const LaneChange> changesOf(const Lane& lane) const;

    /// When the lane's trouble at `asOf` began, looking back through any pause. Empty if it has none, and
    /// `history.from` if the trouble is older than the history.
    std::optional<Instant> troubleSince(const Lane& lane, Instant asOf) const;

    /// The next or the previous instant at which an event occurs or time alone changes a lane's state.
    Instant stepAfter(Instant instant) const;  ///< `never` if there is none.
    Instant stepBefore(Instant instant) const; ///< `distantPast` if there is none.

    /// The span of time that a view of `asOf` should show when it opens.
    Span openingView(Instant asOf) const;
};

/// How far back a ledger is read, and how much a timeline shows, when it is first opened.
inline constexpr Duration openingReach = std::chrono::days(7);

/// Builds a timeline. `fleet` holds the workspace's lanes: from `from` on for a ledger, and in full for
/// files. `earlier` is a previous timeline or null, and the histories of its unchanged lanes are reused.
[[nodiscard]] Timeline timelineOf(Workspace workspace, std::shared_ptr<const Fleet> fleet, Instant from,
                                  const Timeline* earlier);

} // namespace stillgreen
