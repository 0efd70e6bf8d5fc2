#pragma once

#include "app/operation/context.h"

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
    std::string server;       ///< The URL of the server that the lines report to, if they do.
    std::string tokenToSave;  ///< A token that cron would not find unless it is saved as the user's login.

    [[nodiscard]] static Result<CrontabEdit> wrapping(const Context& context);
    /// Plans the undoing. A crontab that has not been edited since it was wrapped is restored byte for byte.
    [[nodiscard]] static Result<CrontabEdit> unwrapping(const Context& context);

    /// Backs up the crontab, installs `after` and stores the events. Fails if the crontab no longer equals
    /// `before`. If no line changes, only the events are stored. Wrapping is taken back if they are refused.
    [[nodiscard]] Result<void> apply(const Ledger& ledger) const;

    /// The path of the backup, which holds the crontab without the wrapping.
    [[nodiscard]] static std::string backupPath();
};

} // namespace stillgreen::discovery
