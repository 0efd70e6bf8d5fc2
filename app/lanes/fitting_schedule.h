#pragma once

#include "core/reconcile/judge.h"

namespace stillgreen {

/// Suggests a schedule for a lane that has none, from its recent runs: a daily, weekday, weekly or monthly
/// cron expression in `zone` if one fits, else an interval. Empty if there are too few runs to tell.
[[nodiscard]] std::optional<Timing> scheduleThatFits(const LaneVerdict& verdict, Instant asOf,
                                                     const Zone& zone);

/// The `stillgreen lane set` command that gives `lane` a schedule from `scheduleThatFits`.
[[nodiscard]] std::string commandToSet(const std::string& lane, const Timing& timing);

} // namespace stillgreen
