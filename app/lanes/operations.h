#pragma once

#include "app/lanes/status.h"
#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations statusOperations();
[[nodiscard]] Operations laneOperations();
[[nodiscard]] Operations snapshotOperations();

/// The instant, the zone and the lanes that a call asks about.
[[nodiscard]] inline StatusQuery statusQueryOf(const Call& call) {
    return {call.asOf(), call.now(), call.list("--lane"), call.zone()};
}

} // namespace stillgreen
