#pragma once

#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"

namespace stillgreen {

/// A lane's reason from `at` until its next change. Empty while the lane does not exist.
struct LaneChange {
    Instant at;
    std::optional<Reason> reason;

    bool operator==(const LaneChange&) const = default;
};

struct LaneHistory {
    const Lane* lane = nullptr;
    std::vector<LaneChange> changes; ///< The first is how it stood when the history begins, if it existed.
};

/// A span in which the naive answer was healthy and the governed one was not.
struct FalseGreen {
    Span span;
    std::vector<std::string> lanes; ///< Those in trouble at some time in it, in the fleet's order.
    bool ongoing = false;           ///< It had not ended when the history does.
};

/// It points into the Fleet, which must outlive it.
struct History {
    Instant from;
    Instant to;
    std::vector<LaneHistory> lanes;
    std::vector<FalseGreen> falseGreen;
};

/// What happened from `from` to `to`, both included, to the lanes named in `only`, or to all.
/// Exact: it judges at each instant at which something can change, and never samples.
[[nodiscard]] History historyOf(const Fleet& fleet, Instant from, Instant to,
                                std::span<const std::string> only = {});

} // namespace stillgreen
