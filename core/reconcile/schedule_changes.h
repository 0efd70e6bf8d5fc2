#pragma once

#include "core/events/events.h"

#include <span>

/// When a lane's schedule changed, and which of those changes a miss can outlast.
namespace stillgreen {

/// When the schedule or its zone changed in a `history` of settings, in order. A lane's first schedule is no
/// change.
[[nodiscard]] std::vector<Instant> scheduleChangesIn(std::span<const Declaration> history);

/// The `changes` of schedule that a miss can have outlasted until `asOf`, if the lane's last result ended at
/// `mendedAt`. The lane is also judged as it stood just before each of them, so its marks of that time are
/// needed.
[[nodiscard]] std::span<const Instant> unmendedChanges(std::span<const Instant> changes, Instant mendedAt,
                                                       Instant asOf);

} // namespace stillgreen
