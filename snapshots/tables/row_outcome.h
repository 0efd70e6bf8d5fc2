#pragma once

#include "core/evidence/verdict.h"
#include "snapshots/tables/columns.h"

#include <optional>
#include <string>

namespace stillgreen::tables {

/// How a row says that its run ended. Where columns disagree, the worse stands.
struct RowOutcome {
    std::optional<Outcome> outcome; ///< Empty if the row does not say, or the run is open.
    bool isOpen = false;
    std::optional<std::int64_t> exitCode;
    std::string unknownWord; ///< It counts as a failure.
};

[[nodiscard]] RowOutcome outcomeOf(const Row& row, const Columns& columns);

} // namespace stillgreen::tables
