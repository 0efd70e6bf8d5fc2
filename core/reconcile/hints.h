#pragma once

#include "core/reconcile/judge.h"

/// Things worth telling a lane's owner that leave its state alone.
namespace stillgreen {

/// How many of a lane's newest results a hint or an export looks at.
inline constexpr std::size_t recentResults = 3;

/// The offset by which all recent runs missed their due times, if it looks like a time zone's offset.
[[nodiscard]] std::optional<Duration> suspectedZoneOffset(const Lane& lane, Instant asOf);

[[nodiscard]] bool keepsSkipping(const LaneVerdict& verdict);

/// The newest run of a retired lane, if it began after the retirement; else null.
[[nodiscard]] const Run* runSinceRetirement(const Lane& lane, Instant asOf);

/// The last result of a lane that is not due, if it did not succeed; else null.
[[nodiscard]] const Run* uncountedFailure(const LaneVerdict& verdict, Instant asOf);

/// Whether the deciding run, or that of a host which must report, was started by hand, and the scheduler
/// started none for its due time.
[[nodiscard]] bool ranOnlyByHand(const LaneVerdict& verdict, Instant asOf);

/// How many of a lane's successes `unusualMeasures` looks at, the newest included.
inline constexpr std::size_t successesCompared = 21;

/// Whether `newest` differs enough from any duration in `before` to be worth comparing with the longer
/// history. Usually it does not, which saves reading that history from the ledger.
[[nodiscard]] bool standsOut(Duration newest, std::span<const Duration> before);

struct Unusual {
    std::string_view metric; ///< A metric's name, or `duration`, which is in seconds.
    double value = 0;
    double usual = 0; ///< The median over earlier successes.
};

/// The metrics of the newest result that are far from those of earlier successes. Empty if that result is not
/// a success.
[[nodiscard]] std::vector<Unusual> unusualMeasures(const Lane& lane, Instant asOf);

} // namespace stillgreen
