#pragma once

#include "app/workspace/workspace.h"

namespace stillgreen {

/// Where a workspace comes from, for a front end that opens it again whenever it changes.
struct Origin {
    enum class Kind { Files, Ledger, Sample };

    Kind kind = Kind::Files;
    std::vector<std::string> names; ///< The paths, or the sample's name.

    /// One URL, or one path that holds a SQLite database other than foghorn's, is taken for a ledger.
    [[nodiscard]] static Origin ofPaths(std::vector<std::string> paths);

    [[nodiscard]] Result<Workspace> open(const ReadOptions& options) const;

    /// Whether the origin is two snapshots, which are better compared than merged.
    [[nodiscard]] bool isPairOfSnapshots() const;

    /// A value that changes when the files may have changed, or can no longer be read. Take it before opening
    /// them, so that a change made meanwhile is noticed next time.
    [[nodiscard]] std::string revision() const;
};

} // namespace stillgreen
