#pragma once

#include "core/json/reader.h"
#include "core/time/schedule.h"

namespace stillgreen::importers {

/// The schedules that decide when a Prefect deployment is due.
struct PrefectSchedules {
    /// The due times of the active schedules, or of all if none is active. Empty if one lane's schedule
    /// cannot give them exactly.
    std::optional<Timing> timing = Timing();
    bool isEmpty = true;
    bool isAnyActive = false;
    Instant updatedAt = distantPast; ///< When one of them was last changed.

    /// Throws a Refusal.
    [[nodiscard]] static PrefectSchedules of(const json::Value& deployment);
};

/// Whether the deployment, given as JSON, is due only when its next run is, since its schedules cannot be
/// followed. A poll then has to fetch that run.
[[nodiscard]] bool needsNextPrefectRun(std::string_view deployment);

} // namespace stillgreen::importers
