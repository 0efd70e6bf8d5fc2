#pragma once

#include "app/present/report.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

/// An event that was given to the ledger, with a sentence that describes it and perhaps a hint for its
/// author.
struct StoredEvent {
    Event event;
    bool isNew = false; ///< False if the ledger had it already.
    std::string sentence;
    std::string hint;
};

/// Stores one event. An overlay, a pause, a resumption or a retirement fails unless its lane exists, and an
/// overlay fails unless the lanes that it needs exist.
[[nodiscard]] Result<StoredEvent> recordEvent(const Ledger& ledger, const Event& event, Instant now);

/// Stores several overlays or marks with the same checks, in one transaction.
[[nodiscard]] Result<std::vector<StoredEvent>> recordEvents(const Ledger& ledger,
                                                            const std::vector<Event>& events, Instant now);

/// Retires those of `lanes` that exist at `now`. It does nothing if there is no ledger.
[[nodiscard]] Result<void> retireIfPresent(const Ledger& ledger, const std::vector<std::string>& lanes,
                                           Instant now);

/// Renames a lane. Fails if another lane has, or once had, the new id.
[[nodiscard]] Result<StoredEvent> renameLane(const Ledger& ledger, Rename rename, Instant now);

/// Replaces all of a lane's settings, so it withdraws its overlays too. The hint says what was dropped.
[[nodiscard]] Result<StoredEvent> declareLane(const Ledger& ledger, Declaration declaration, Instant now);

/// The hint to show when a run has created a lane that was never declared, and so has no schedule.
[[nodiscard]] std::string undeclaredLaneHint(std::string_view lane);

[[nodiscard]] Report report(const StoredEvent& recorded);
[[nodiscard]] Report report(const std::vector<StoredEvent>& recorded);

} // namespace stillgreen
