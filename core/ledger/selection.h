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
    std::vector<Event> events;       ///< Of every kind but runs.
    std::vector<Sequence> sequences; ///< Of those, in order.
    std::vector<Sequence> reports;   ///< Of runs, in order, and not yet read.
    std::vector<std::string> lanes;

    bool has(Sequence sequence) const;
    /// The subjects under which events of that kind about these lanes are filed.
    std::span<const std::string> subjectsOf(const KindRules& rules) const;
};

/// For one instant, its cost follows the number of lanes and not the length of the history.
/// Inside a transaction.
[[nodiscard]] SelectedEvents selectEvents(Store& store, const Interest& interest);

} // namespace stillgreen
