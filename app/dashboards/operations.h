#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

/// Says that a tile is about a lane, or takes that back. The lane's other tiles stay.
struct PairTile {
    std::string lane;
    std::string tile; ///< `DASHBOARD/TILE`
    bool removes = false;

    static Operation operation();
};

[[nodiscard]] Operations dashboardOperations();

} // namespace stillgreen
