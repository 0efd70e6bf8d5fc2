#pragma once

#include "core/json/reader.h"
#include "core/time/schedule.h"

namespace stillgreen::importers {

/// Whether a `spec` from Temporal's list of schedules may lack some calendars, intervals or exclusions. That
/// list gives only the first ten of each.
[[nodiscard]] bool mayBeAbridged(const json::Value& spec);

/// The due times of a schedule's `spec`, with no regard to its start, end and jitter. Empty if one lane's
/// schedule cannot give them exactly. Throws a Refusal.
[[nodiscard]] std::optional<Timing> timingOfTemporalSpec(const json::Value& spec);

/// The whole seconds of the duration under `key`, which Temporal writes as `90s`. Zero if it is absent.
[[nodiscard]] Duration temporalDurationAt(const json::Value& object, std::string_view key);

} // namespace stillgreen::importers
