#pragma once

#include "core/ledger/ledger.h"
#include "snapshots/read_options.h"

/// Reads and edits the user's own crontab, through the `crontab` program.
namespace stillgreen::discovery {

/// Returns the crontab's text, which is empty if the user has no crontab or cron is not installed.
[[nodiscard]] Result<std::string> readUserCrontab();

/// A changed crontab line as it is shown to the user, with its secrets hidden.
struct ShownLine {
    std::string before;
    std::string after;
    std::vector<std::string> warnings;
};

/// A planned change to the crontab. Wrapping puts `stillgreen run` before each job that lacks it, and makes
/// safe repairs to jobs that have it. Unwrapping undoes that.
struct CrontabEdit {
    std::string before;
    std::string after;
    std::vector<ShownLine> shown;
    std::vector<std::string> warnings; ///< Warnings about the lines that do not change.
    std::vector<Event> events;         ///< The events to store when the edit is applied.
    bool wraps = true;
    bool hidesStatus = false; ///< A wrapped line of `after` can hide its job's failure.

    [[nodiscard]] static Result<CrontabEdit> wrapping(const Ledger& ledger, const ReadOptions& options);
    /// Plans the undoing. A crontab that has not been edited since it was wrapped is restored byte for byte.
    [[nodiscard]] static Result<CrontabEdit> unwrapping(const Ledger& ledger, const ReadOptions& options);

    /// Backs up the crontab, installs `after` and stores the events. Fails if the crontab no longer equals
    /// `before`. If no line changes, only the events are stored.
    [[nodiscard]] Result<void> apply(const Ledger& ledger) const;

    /// The path of the backup, which holds the crontab without the wrapping.
    [[nodiscard]] static std::string backupPath();
};

} // namespace stillgreen::discovery
