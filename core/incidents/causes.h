#pragma once

#include "core/incidents/incidents.h"

namespace stillgreen {

/// Fills in `causedBy` and `causesCertainFrom`. A chain of lanes that fall one after another costs its
/// length.
void findCauses(std::span<LaneIncidents> lanes);

} // namespace stillgreen
