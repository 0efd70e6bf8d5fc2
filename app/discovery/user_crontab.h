#pragma once

#include "core/ledger/ledger.h"
#include "snapshots/read_options.h"

/// The user's own crontab, which is read and replaced through `crontab`.
namespace stillgreen::discovery {

/// Empty if there is none, or no cron.
[[nodiscard]] Result<std::string> readUserCrontab();

/// Puts `stillgreen run` before each job that lacks it, or takes away again what it has put there.
struct CrontabEdit {
    std::string before;
    std::string after;
    std::vector<std::pair<std::string, std::string>>
        shown;                 ///< Each line that changes, before and after, with no secret.
    std::vector<Event> events; ///< What the ledger is then to know.
    bool wraps = true;

    [[nodiscard]] static Result<CrontabEdit> wrapping(const Ledger& ledger, const ReadOptions& options);
    /// Of a crontab that has not been edited since, it gives back the very bytes.
    [[nodiscard]] static Result<CrontabEdit> unwrapping(const Ledger& ledger, const ReadOptions& options);

    /// Keeps a backup first. It is refused if the crontab has changed meanwhile.
    [[nodiscard]] Result<void> apply(const Ledger& ledger) const;

    /// Where the crontab is kept as it would be without the wrapping.
    [[nodiscard]] static std::string backupPath();
};

} // namespace stillgreen::discovery
