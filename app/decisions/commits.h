#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/entries.h"

namespace stillgreen {

/// Names all that has changed since the previous commit. Refused if nothing has.
[[nodiscard]] Result<Entry> commit(const Ledger& ledger, const std::string& message, Instant now);

struct CommitLog {
    std::vector<EntryPointer> commits; ///< Newest first.
};

[[nodiscard]] Result<CommitLog> commitLog(const Workspace& workspace, std::size_t most);

/// By a prefix of its id, or as `HEAD` or `HEAD~N`.
[[nodiscard]] Result<EntryPointer> commitCalled(const Workspace& workspace, const std::string& name);

struct Changes {
    std::string from; ///< A commit's id; empty for the beginning.
    std::string to;   ///< Empty for the present.
    std::vector<Entry> added;
    std::vector<Entry> removed;
};

/// By default from the last commit to the present.
[[nodiscard]] Result<Changes> changesBetween(const Workspace& workspace, const std::string& from,
                                             const std::string& to);

} // namespace stillgreen
