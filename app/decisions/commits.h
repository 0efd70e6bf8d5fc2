#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/entry_state.h"

namespace stillgreen {

/// Records a commit, which names the changes to facts and decisions since the previous one. Fails if there
/// are none.
[[nodiscard]] Result<Entry> commit(const Ledger& ledger, const std::string& message, Instant now);

struct CommitLog {
    std::vector<EntryPointer> commits; ///< Newest first.
};

[[nodiscard]] Result<CommitLog> commitLog(const Workspace& workspace, std::size_t most);

/// The commit that `name` means: a prefix of its id, `HEAD` or `HEAD~N`.
[[nodiscard]] Result<EntryPointer> commitCalled(const Workspace& workspace, const std::string& name);

/// The facts and decisions as they stood at the commit with that id.
[[nodiscard]] Result<EntryState> stateAtCommit(const Workspace& workspace, std::string_view id);

struct Changes {
    std::string from; ///< A commit's id; empty for the beginning.
    std::string to;   ///< A commit's id; empty for the present.
    std::vector<Entry> added;
    std::vector<Entry> removed;
};

/// The facts and decisions that were added or removed between two commits. An empty `from` is the last
/// commit, and an empty `to` is the present.
[[nodiscard]] Result<Changes> changesBetween(const Workspace& workspace, const std::string& from,
                                             const std::string& to);

} // namespace stillgreen
