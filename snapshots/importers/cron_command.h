#pragma once

#include "snapshots/importers/cron_repairs.h"
#include "snapshots/importers/cron_table.h"

namespace stillgreen::crontabs {

/// A crontab line with `stillgreen run` in front of its command, so that it runs the same job under cron's
/// bare environment. `line` and `mended` hold the job's secrets; the warnings do not.
struct Wrapping {
    std::string line;   ///< The wrapped line, or the original if it needs no change or cannot be wrapped.
    std::string mended; ///< Empty, or a line without the faults that `warning` names.
    /// Empty, or why `line` would not report every failure. Worded to follow "Line 3".
    std::string warning;
    bool changes = false;
    bool maySkip = false;
    bool failsOnGuard = false;
    /// The line can exit 0 although its job failed, so a reported success proves nothing. This describes the
    /// original entry if that is already wrapped, and `line` otherwise.
    bool hidesStatus = false;

    /// The warning and the mended line, for a person to read. Empty if there is no warning.
    [[nodiscard]] std::vector<std::string> warnings(std::string_view subject) const;
    /// Like `warnings`, for an entry that will not be replaced. It also warns of a wrapped entry that lacks a
    /// safe repair.
    [[nodiscard]] std::vector<std::string> warningsAsItStands(std::string_view subject) const;
};

/// The advice for a line that `failsOnGuard`. Worded to follow "Line 3".
inline constexpr std::string_view guardAdvice =
    "counts as failed when its test says no. If that is normal, write `TEST || exit 199; JOB`, and adopt or "
    "import it again to make that a skip.";

/// A crontab's command that runs `script` and reports to `lane`. `ledger` is as for `wrap`.
[[nodiscard]] std::string withWrapper(std::string_view script, std::string_view lane,
                                      std::string_view ledger);

/// Wraps an entry so that it reports to `lane`. An entry that is already wrapped is only repaired. `ledger`
/// is a location, or empty, or flags for a shell that begin with `--server`. The entry's own shell is used in
/// place of `host.shell`.
[[nodiscard]] Wrapping wrap(const Entry& entry, std::string_view lane, std::string_view ledger, Host host);

} // namespace stillgreen::crontabs
