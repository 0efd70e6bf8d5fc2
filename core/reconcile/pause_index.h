#pragma once

#include "core/reconcile/marks.h"

namespace stillgreen {

/// Tells which instants a lane's pauses cover, as they were known at any instant. A question looks only at
/// the pauses around the instant that it is about. Pauses that overlap or touch count as one.
class PauseIndex {
public:
    PauseIndex() = default;
    /// `pauses` must outlive the index.
    explicit PauseIndex(std::span<const Pause> pauses);

    // The index can be moved but not copied, because its entries point to each other.
    PauseIndex(PauseIndex&&) = default;
    PauseIndex& operator=(PauseIndex&&) = default;
    ~PauseIndex() = default;

    /// The first instant, from `instant` on, that no pause known at `asOf` covers.
    Instant endOf(Instant instant, Instant asOf) const;
    /// When a pause known at `asOf` next begins after `instant`, or `never`.
    Instant nextStart(Instant instant, Instant asOf) const;

private:
    /// A pause, and the neighbours to which a search can jump if this pause is of no use to it.
    struct Entry {
        const Pause* pause = nullptr;
        const Entry* previousEndingLater = nullptr;
        const Entry* nextPlannedEarlier = nullptr;
    };

    Instant latestEndCovering(Instant instant, Instant asOf) const;

    std::vector<Entry> entries_; ///< In the order in which the pauses begin.
    /// The spans in which the lane was paused and that was known at the time: merged, and in order.
    std::vector<Span> inForce_;
};

} // namespace stillgreen
