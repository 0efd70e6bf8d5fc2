#pragma once

#include "app/present/status.h"

namespace stillgreen {

/// The changes that people made in a ledger, newest first.
struct Activity {
    struct Change {
        Instant at;
        std::string by;
        EventKind action = EventKind::Note;
        std::string lane; ///< The lane's current id. Empty for a change that is about no lane.
        std::string note; ///< The person's own note, or else a few words on what changed.
        std::string name; ///< For an acknowledgement or a note: the name that was typed, if it is not `by`.
    };

    Times times;
    std::vector<Change> changes;
};

/// The changes from `from` on, and up to the query's `asOf` if it has one. If the query names lanes, only the
/// changes to those. The workspace must be a ledger, which is read whole.
[[nodiscard]] Result<Activity> activityOf(const Workspace& workspace, const StatusQuery& query,
                                          std::optional<Instant> from);

[[nodiscard]] Report report(const Activity& activity);

} // namespace stillgreen
