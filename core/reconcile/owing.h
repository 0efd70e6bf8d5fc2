#pragma once

#include "core/reconcile/lane.h"
#include "core/reconcile/pauses.h"

#include <set>

/// Matches a recurring lane's runs to its due times, and finds the first due time that still lacks a run.
/// Such a due time is "owed".
namespace stillgreen {

/// A run's slot is the due time that it counts for: the latest one that it was not too early for, or its own
/// `scheduledAt` if that is earlier. Without a cron or calendar schedule, the run's anchor is used as the due
/// time.
[[nodiscard]] Instant slotOf(const Run& run, const LaneSettings& settings);

/// The span in which a run's anchor must lie for the run to count for `due`.
[[nodiscard]] Span windowOf(Instant due, const LaneSettings& settings);

/// Sorts results of `lane` so that the deciding one comes first: by the greater slot, then anchor, then end,
/// and then by the worse verdict.
void sortDecidingFirst(std::span<const Run*> results, const Lane& lane, const LaneSettings& settings);

/// Takes the anchor and `scheduledAt` of any result of a lane. Once that result has finished, no run that
/// ended before the returned instant can affect the lane's state. `early` must be at least the lane's `early`
/// setting. This bound lets a lane be judged, and a ledger be read or pruned, without its whole history.
[[nodiscard]] Instant relevantSince(Instant anchor, std::optional<Instant> scheduledAt, Duration early);

/// Like `relevantSince`, for a lane that tells its hosts apart and so needs every run of the result's slot.
[[nodiscard]] Instant slotRelevantSince(Instant anchor, std::optional<Instant> scheduledAt,
                                        const LaneSettings& settings);

/// The part of `history`, from `settingsOverTime`, that holds at `instant` or later.
[[nodiscard]] std::span<const Declaration> settingsFrom(std::span<const Declaration> history,
                                                        Instant instant);

/// Like `relevantSince`, for a lane with that `history` of settings which is judged at `instant` or later.
[[nodiscard]] Instant neededSince(std::span<const Declaration> history, Instant instant, Instant anchor,
                                  std::optional<Instant> scheduledAt);

/// For a lane with no `cron` or `calendar`: how long before the deciding run another host's run may have
/// ended and still belong to the same slot.
[[nodiscard]] Duration halfPeriodOf(const LaneSettings& settings);

/// Whether `run` counts for `due`, a due time that the lane's scheduler announced.
[[nodiscard]] bool servesAnnounced(Instant due, const Run& run, const LaneSettings& settings);

/// The due time that the lane's scheduler announced, if no run has served it and no pause or retirement
/// excuses it; else `never`. `pauses` are the lane's as known at `asOf`.
[[nodiscard]] Instant owedByAnnouncement(const Lane& lane, const Pauses& pauses, Instant asOf);

/// How many due times in a row a lane may always skip, however long that takes.
inline constexpr std::size_t skipsTolerated = 3;

/// What the evidence up to one instant says that a lane owes.
struct Owing {
    const Run* deciding = nullptr; ///< The result with the greatest slot, then anchor, then end.
    /// If several hosts ran for the deciding slot: the last result of each, the deciding one first.
    std::vector<const Run*> lastByHost;
    Instant origin = never; ///< Due times after this are owed.
    /// The earliest due time after `origin` not covered by a pause, a skip or an open run. May be in the
    /// future.
    Instant firstOwed = never;
    /// Like `firstOwed`, but also passes over due times whose report may have been lost in an outage.
    Instant firstHeard = never;
    /// The oldest open run that no later result has superseded, and whose end no outage could have lost.
    const Run* overdue = nullptr;
    /// An open run older than `overdue`, whose end may have been lost in an outage.
    const Run* unheard = nullptr;
    const Run* newestOpen = nullptr; ///< The newest open run that no later result has superseded.
    std::size_t skippedInARow = 0;   ///< Due times or runs skipped since the deciding run.
    /// The first due time beyond `skipsTolerated` in a row that were skipped or in a maintenance window.
    Instant oneSkipTooMany = never;
};

/// Each host's last result for the deciding slot at `asOf`, the deciding one first. The list stops at a run
/// that is manual or names no host, since such a run overrides the earlier ones of its slot.
[[nodiscard]] std::vector<const Run*> lastResultsOfSlot(const Lane& lane, Instant asOf);

/// Works out what one lane owes, at one instant after another. It remembers what later evidence cannot
/// change, so that a pass over a whole history costs its length, however many runs are skipped or left open.
class OwingTracker {
public:
    explicit OwingTracker(const Lane& lane) : lane_(&lane) {}

    /// `pauses` must be the lane's pauses as known at `asOf`. Going back in time discards what was
    /// remembered.
    [[nodiscard]] Owing at(Instant asOf, const Pauses& pauses);

private:
    struct Excuse;

    /// The progress of a search for the first due time that has no excuse. It is kept between calls.
    struct Walk {
        Instant from = never;
        Instant through = never;    ///< Every due time up to here is excused.
        Instant validUntil = never; ///< When an open run that gave one of those excuses ends.
        std::size_t passedOver = 0; ///< Due times skipped or in a maintenance window, future ones too.
        std::size_t skipped = 0;
        Instant oneTooMany = never;
    };

    void followOpenRuns(Instant asOf, std::span<const Run* const> results);
    void pickOpenRuns(std::span<const Run* const> results, Owing& owing) const;
    std::optional<Excuse> excuseFor(Instant due, const Pauses& pauses) const;
    /// Returns the first due time after `from` that has no excuse, and the walk up to it.
    template <class Excusing>
    std::pair<Instant, Walk> walk(Walk& settled, Instant from, Instant origin,
                                  const Excusing& excusing) const;

    const Lane* lane_;
    const LaneSettings* settings_ = nullptr;
    Instant asOf_ = never;
    std::size_t resultCount_ = 0;
    std::set<const Run*> open_; ///< The open runs that are not superseded, in the order of their anchors.
    /// The open runs that have a later end, by that end.
    std::set<std::pair<Instant, const Run*>> ending_;
    Walk owed_;
    Walk heard_;
};

} // namespace stillgreen
