#pragma once

#include "app/operation/operation.h"

/// The operations that take back a change to lanes. A change's Reply carries the request that undoes it.
namespace stillgreen {

/// Makes pauses, resumptions or retirements as if they had never been, so that each lane has its earlier
/// state, age and incident again.
struct UndoMarks {
    std::vector<std::string> lanes;
    std::vector<std::string> marks; ///< The id of one mark for each of `lanes`.

    static Operation operation();
};

/// Gives the lanes, from now on, the tags that they had just before `changedAt`.
struct RestoreTags {
    std::vector<std::string> lanes;
    Instant changedAt;

    static Operation operation();
};

} // namespace stillgreen
