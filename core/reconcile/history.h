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
    LanePointer lane;
    std::vector<LaneChange> changes; ///< The first is how it stood when the history begins, if it existed.
    /// When a list of last results would turn the lane red, then green again, and so on.
    std::vector<Instant> lastResultFlips;
};

/// A span in which the naive answer was healthy and the governed one was not.
struct FalseGreen {
    Span span;
    std::vector<std::string> lanes; ///< Those in trouble at some time in it, in the fleet's order.
    bool ongoing = false;           ///< It had not ended when the history does.
};

struct History {
    Instant from;
    Instant to;
    std::vector<LaneHistory> lanes;
    std::vector<FalseGreen> falseGreen;
    bool hasDashboard = false; ///< By its end.
};

/// What happened from `from` to `to`, both included, to the lanes named in `only`, or to all.
/// Exact: it judges at each instant at which something can change, and never samples. A lane that
/// the fleet shares with an `earlier` history of the same span is not judged again.
[[nodiscard]] History historyOf(const Fleet& fleet, Instant from, Instant to,
                                std::span<const std::string> only = {}, const History* earlier = nullptr);

} // namespace stillgreen
