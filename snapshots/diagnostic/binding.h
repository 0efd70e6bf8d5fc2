#pragma once

#include "snapshots/diagnostic/scenario.h"

#include <span>

namespace stillgreen {

/// Where a scenario's evidence lies in a list of records.
struct Binding {
    std::size_t summary = 0;
    std::vector<std::size_t> receipts;     ///< The record of each receipt.
    std::vector<std::size_t> receiptLanes; ///< The position of each receipt's lane in the scenario.
};

/// Finds each of the scenario's statements in a record that asserts the same, or refuses. Where
/// several refusals apply, the one listed first in docs/snapshots.md wins.
[[nodiscard]] Result<Binding> bindEvidence(const Scenario& scenario, std::span<const Record> records);

} // namespace stillgreen
