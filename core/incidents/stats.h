#pragma once

#include "core/incidents/incidents.h"
#include "core/reconcile/history.h"

namespace stillgreen {

/// How one lane did over a span. docs/fleet.md defines each figure.
struct LaneStats {
    LanePointer lane;
    std::size_t due = 0;
    std::size_t served = 0;
    std::size_t results = 0;
    std::size_t badResults = 0;
    std::vector<Duration> lateness;  ///< Of the first run for each due time.
    std::vector<Duration> durations; ///< Of the results that have a start, in the order of their ends.
    Duration inTrouble{0};
    Duration falselyGreen{0};  ///< In trouble while the naive answer was healthy.
    std::size_t incidents = 0; ///< Those that opened in the span.
    std::vector<Duration> toAcknowledge;
    std::vector<Duration> toRecover;
};

/// `lane` is one of `history`'s.
[[nodiscard]] LaneStats statsOf(const LaneHistory& lane, const History& history,
                                std::span<const Incident> incidents);

/// By nearest rank. Empty if there are none.
[[nodiscard]] std::optional<Duration> percentile(std::vector<Duration> values, int percent);

} // namespace stillgreen
