#pragma once

#include "app/present/report.h"
#include "core/base/files.h"
#include "core/ledger/ledger.h"

namespace stillgreen {

struct ApplyOptions {
    Instant at;
    bool prune = false; ///< Retire the lanes that this file once declared and no longer lists.
    bool dryRun = false;
    std::string encoding; ///< The encoding of the calendar files, if it was given.
};

/// The changes that make a ledger agree with a lanes file: made, or only planned in a dry run.
struct Applied {
    struct Change {
        enum class Kind { Added, Changed, Retired };

        std::string lane;
        Kind kind = Kind::Changed;
        LaneSettings before;
        LaneSettings after;
    };

    /// A list of holidays that is new, or whose days differ.
    struct HolidayChange {
        std::string name;
        bool isNew = false;
        std::vector<Day> added;
        std::vector<Day> removed;
    };

    std::string name;
    std::size_t lanes = 0;
    std::vector<Change> changes;
    std::vector<std::string> leftOver; ///< The lanes that `prune` would retire.
    bool dryRun = false;
    std::vector<HolidayChange> holidays;
    std::vector<std::string> notes;
    Day today; ///< The report names the holidays from here on.

    bool changesAnything() const { return !changes.empty() || !holidays.empty(); }
};

/// Applies a lanes file to the ledger in one transaction. If nothing has to change, nothing is written.
[[nodiscard]] Result<Applied> applyLanesFile(const Ledger& ledger, const Input& file,
                                             const ApplyOptions& options, Instant now);

[[nodiscard]] Report report(const Applied& applied);

} // namespace stillgreen
