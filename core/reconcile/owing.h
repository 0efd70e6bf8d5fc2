#pragma once

#include "core/reconcile/lane.h"

/// Which due times a recurring lane's runs have met, and which it still owes.
namespace stillgreen {

/// The due time that a run answers to: the latest that it was not too early for, or its own
/// `scheduledAt` if that is earlier. Without a Clock schedule, its anchor takes the due time's place.
[[nodiscard]] Instant slotOf(const Run& run, const LaneSettings& settings);

/// Given any finished, unskipped run of a lane: no run that ended before the returned instant can
/// affect the lane's state once that one has finished. `early` is the lane's allowance, or more.
/// This is what lets a lane be judged, and a ledger be read or pruned, without its whole history.
[[nodiscard]] Instant relevantSince(Instant anchor, std::optional<Instant> scheduledAt, Duration early);

/// The same where hosts are told apart, for which every run of that one's slot is needed.
[[nodiscard]] Instant slotRelevantSince(Instant anchor, std::optional<Instant> scheduledAt,
                                        const LaneSettings& settings);

/// So many due times in a row may be skipped, however long they take.
inline constexpr std::size_t skipsTolerated = 3;

/// What the evidence up to one instant says that a lane owes.
struct Owing {
    const Run* deciding = nullptr; ///< The result with the greatest slot, then anchor, then end.
    /// Where the runs of its slot name several hosts, the last result of each, with the deciding one first.
    std::vector<const Run*> lastByHost;
    Instant origin = never;    ///< Due times after this are owed.
    Instant firstOwed = never; ///< The first of them that nothing excuses. It may lie ahead.
    /// The first such due time for which a server was there to take a ping, if the lane reports that way.
    Instant firstHeard = never;
    const Run* unheard = nullptr;    ///< The oldest open run whose end may have been lost in an outage.
    const Run* overdue = nullptr;    ///< The oldest other open run that no later result has written off.
    const Run* newestOpen = nullptr; ///< The newest open run that is not written off.
    std::size_t skippedInARow = 0;   ///< Due times or runs skipped since the deciding run.
    Instant oneSkipTooMany = never;  ///< The skipped due time that is past what is tolerated.
};

/// `pauses` are the lane's as known at `asOf`.
[[nodiscard]] Owing owingAt(const Lane& lane, std::span<const Span> pauses, Instant asOf);

} // namespace stillgreen
