#pragma once

#include "core/base/progress.h"
#include "core/ledger/store.h"

namespace stillgreen {

struct Appended {
    std::size_t stored = 0;
    std::size_t known = 0;                    ///< Events left out because the ledger already had them.
    std::vector<std::string> undeclaredLanes; ///< Lanes created by these runs, with no declaration.
    /// Audit entries left out because the ledger has an audit chain of its own.
    std::size_t auditLeftOut = 0;
};

/// Stores the events that are new, and updates the index of runs. Call it inside a write transaction. If
/// `actor` is not empty, each change is stored as that person's. Who made a change never makes it new.
Appended appendEvents(Store& store, std::vector<Event> events, const Progress& progress = {},
                      const std::string& actor = {});

/// Stores one event, whose `eventLine` is `line`, with no check and no change to the index of runs.
Sequence storeEvent(Store& store, const Event& event, std::string_view line);

/// Copies all events into an empty store, which may be another engine's. Events keep their order, except
/// runs. `stage` names the work for `progress`.
void copyEvents(Store& from, Store& to, const Progress& progress = {}, std::string_view stage = {});

} // namespace stillgreen
