#include "core/reconcile/rhythm.h"

#include <algorithm>

namespace stillgreen {
namespace {

constexpr Duration oneWeek = std::chrono::days(7);
constexpr Duration longestLoneGap = std::chrono::days(31);

Duration longestUsualGap(const std::multiset<Duration, std::greater<>>& gaps) {
    if (gaps.empty())
        return Duration::zero();
    const Duration longest = *gaps.begin();
    if (gaps.size() == 1)
        return std::min(longest, longestLoneGap);
    const Duration next = *std::next(gaps.begin());
    const bool wasBreakdown = longest > oneWeek && longest > 2 * next;
    return wasBreakdown ? next : longest;
}

} // namespace

bool isHeldToRhythm(const LaneSettings& settings) {
    return settings.schedule.kind() == Schedule::Kind::None && !settings.validFor;
}

std::span<const Instant> endsInRhythm(std::span<const Instant> ends) {
    if (ends.size() <= rhythmResults)
        return ends;
    const std::size_t inWindow = ends.end() - std::ranges::lower_bound(ends, ends.back() - rhythmWindow);
    return ends.last(std::max(inWindow, rhythmResults));
}

Duration Rhythm::validity(Duration grace) const {
    const Duration own = longestGap * 3 / 2 + grace;
    return isEstablished ? own : std::max(own, unscheduledValidity);
}

Rhythm RhythmTracker::of(std::span<const Instant> ends) {
    if (ends.empty())
        return {};
    const std::size_t last = ends.size() - 1;
    const std::size_t first = ends.size() - endsInRhythm(ends).size();
    if (last < last_ || first > last_) {
        gaps_.clear();
        first_ = last_ = first;
    }
    for (; last_ < last; ++last_)
        gaps_.insert(ends[last_ + 1] - ends[last_]);
    for (; first_ < first; ++first_)
        gaps_.erase(gaps_.find(ends[first_ + 1] - ends[first_]));
    return {longestUsualGap(gaps_), last - first + 1 >= rhythmResults && ends[last] - ends[first] >= oneWeek};
}

} // namespace stillgreen
