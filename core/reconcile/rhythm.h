#pragma once

#include "core/events/lane_settings.h"

#include <set>
#include <span>

/// How long a success stays valid on a lane that has neither a schedule nor `validFor`. Such a lane is judged
/// by its rhythm: the usual gap between its results. See docs/verdicts.md.
namespace stillgreen {

/// A rhythm is measured over the results in the `rhythmWindow` up to the last one, or over the last
/// `rhythmResults` results if those are more.
inline constexpr Duration rhythmWindow = std::chrono::days(15);
inline constexpr std::size_t rhythmResults = 8;

[[nodiscard]] bool isHeldToRhythm(const LaneSettings& settings);

/// The last of the sorted `ends` of a lane's results, from which its rhythm is measured.
[[nodiscard]] std::span<const Instant> endsInRhythm(std::span<const Instant> ends);

struct Rhythm {
    /// The longest gap between results, ignoring one breakdown. Zero with a single result.
    Duration longestGap{0};
    bool isEstablished = false; ///< There are enough results, over a week or more, to trust a short gap.

    [[nodiscard]] Duration validity(Duration grace) const;
    bool operator==(const Rhythm&) const = default;
};

/// Works out a lane's rhythm at one instant after another. It slides its window along, so a pass over a whole
/// history costs about its length.
class RhythmTracker {
public:
    /// `ends` are the ends of the lane's results so far, in order. Every call has to be about the same lane.
    [[nodiscard]] Rhythm of(std::span<const Instant> ends);

private:
    /// The gaps between the ends at positions `first_` to `last_`, both included.
    std::multiset<Duration, std::greater<>> gaps_;
    std::size_t first_ = 0;
    std::size_t last_ = 0;
};

} // namespace stillgreen
