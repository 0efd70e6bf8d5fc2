#pragma once

#include "core/ledger/store.h"

namespace stillgreen {

/// Which part of a ledger is wanted.
struct Interest {
    Instant from;
    Instant to;
    std::vector<std::string> lanes; ///< All if empty.
};

/// The events that suffice to judge every instant of an interest as the whole ledger would.
struct SelectedEvents {
    std::vector<Event> standing; ///< Declarations, marks and horizons, which are never pruned.
    std::vector<Sequence> rest;  ///< Reports of runs, and dashboards; in order, and not yet read.
    std::vector<std::string> lanes;
};

/// For one instant, its cost follows the number of lanes and not the length of the history.
/// Inside a transaction.
[[nodiscard]] SelectedEvents selectEvents(Store& store, const Interest& interest);

} // namespace stillgreen
