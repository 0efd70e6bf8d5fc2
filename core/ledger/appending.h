#pragma once

#include "core/base/progress.h"
#include "core/ledger/store.h"

namespace stillgreen {

struct Appended {
    std::size_t stored = 0;
    std::size_t known = 0;                    ///< Left out, because the ledger had them already.
    std::vector<std::string> undeclaredLanes; ///< Those that these runs brought into being.
    std::size_t auditLeftOut = 0; ///< Entries of another audit, which can go only into an empty chain.
};

/// Stores the events that are new, and brings the index of runs up to date. Inside a write transaction.
Appended appendEvents(Store& store, std::vector<Event> events, const Progress& progress = {});

/// Stores one event, whose `eventLine` is `line`, with no check and no change to the index of runs.
Sequence storeEvent(Store& store, const Event& event, std::string_view line);

/// Into an empty store, which may be another engine's. Only the order of the runs is not kept.
void copyEvents(Store& from, Store& to);

} // namespace stillgreen
