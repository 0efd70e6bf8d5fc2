#pragma once

#include "app/runner/destination.h"

namespace stillgreen {

/// The runner is `stillgreen run`: it wraps a job, and reports the job's start and end to a ledger or a
/// server (destination.h). The job always runs, whatever is wrong with the reporting. A report that cannot be
/// delivered is spooled on disk (backlog.h) and retried in the background (delivery.h).

/// A command to run, and how to judge its result.
struct Job {
    std::string lane;
    std::vector<std::string> command;
    std::optional<Duration> timeout;
    std::vector<int> unpublishedExits; ///< Exit statuses that mean `preserved_local`.
    std::vector<int> skipExits;        ///< Exit statuses that mean `skipped`.
    std::vector<std::string> expected; ///< Files that a success has to write.
    /// The minimum size of each expected file. Without it, each file is compared with its last good size.
    std::optional<std::int64_t> minBytes;
    /// What was wrong with the wrapper's arguments, a sentence each.
    std::vector<std::string> mistakes;
    /// A wrong argument prevented a check of the job's files, so a clean exit does not prove success.
    bool isUnchecked = false;
};

/// Runs the job whatever state the destination is in, records its start and end there or in the spool, and
/// returns its exit status. Warnings go to `warn`. It takes over the process's signals, as Supervisor says.
[[nodiscard]] int runAndRecord(const Job& job, const Destination& destination, const Warn& warn);

} // namespace stillgreen
