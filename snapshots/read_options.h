#pragma once

#include "core/base/progress.h"
#include "core/time/zone.h"

namespace stillgreen {

struct ReadOptions {
    std::optional<Zone> zone; ///< For times written with no offset; without it they are refused.
    Instant now;              ///< Dates what is undated, and bounds what may claim to have happened.
    Progress progress;

    const Zone* assumedZone() const { return zone ? &*zone : nullptr; }
};

} // namespace stillgreen
