#include "app/discovery/user_crontab.h"

#include "core/base/folders.h"
#include "core/process/child.h"
#include "snapshots/evidence_file.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/joining.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::discovery {
namespace {

std::string backupFolder() {
    return stateFolder() + "";
}

/// The crontab as it was last wrapped. Each of its lines stands for the same line of the backup.
std::string wrappedPath() {
    return backupFolder() + "/crontab.wrapped";
}

Result<process::Finished> runCrontab(const char* argument, std::string input) {
    return process::run({.arguments = {"env", "LC_ALL=C", "crontab", argument}},
                        {.input = std::move(input),
                         .capturesOutput = true,
                         .deadline = Deadline(std::chrono::seconds(30)),
                         .keepsErrorApart = true});
}

std::string unwrapped(std::string_view crontab) {
    const std::string backup = readBytes(CrontabEdit::backupPath()).value_or("");
    const std::string wrapped = readBytes(wrappedPath()).value_or("");
    const std::vector<std::string_view> originals = split(backup, "\n");
    const std::vector<std::string_view> replacements = split(wrapped, "\n");
    if (crontab == wrapped || originals.size() != replacements.size())
        return std::string(crontab == wrapped ? backup : crontab);
    std::vector<std::string_view> lines = split(crontab, "\n");
    for (std::string_view& line : lines)
        if (const auto found = std::ranges::find(replacements, line); found != replacements.end())
            line = originals[found - replacements.begin()];
    return fmt::to_string(fmt::join(lines, "\n"));
}

Result<ImportedFile> jobsIn(std::string crontab, const Ledger& ledger, ReadOptions options) {
    options.format = "crontab";
    options.skipBad = true;
    options.ledger = ledger.identity();
    return readImportedFile(TextStream({"your crontab", std::move(crontab)}), options);
}

/// Fills in what is shown, and returns the lanes of the lines that change.
std::set<std::string> noteDifferences(CrontabEdit& edit) {
    const std::vector<std::string_view> before = split(edit.before, "\n");
    const std::vector<std::string_view> after = split(edit.after, "\n");
    std::set<std::string> lanes;
    for (std::size_t line = 0; line < std::min(before.size(), after.size()); ++line) {
        if (before[line] == after[line])
            continue;
        edit.shown.emplace_back(importers::withoutSecrets(before[line]),
                                importers::withoutSecrets(after[line]));
        lanes.insert(importers::laneReportedTo((edit.wraps ? after : before)[line]));
    }
    return lanes;
}

} // namespace

std::string CrontabEdit::backupPath() {
    return backupFolder() + "/crontab.backup";
}

Result<std::string> readUserCrontab() {
    constexpr int notInstalled = 127;
    process::Finished listed = TRY(runCrontab("-l", ""));
    if (listed.exit.status != 0 && listed.exit.status != notInstalled &&
        !contains(listed.error, "no crontab"))
        return fail(ProblemCode::Io, fmt::format("crontab says: {}", trimmed(listed.error)));
    return listed.exit.status == 0 ? std::move(listed.output) : "";
}

Result<CrontabEdit> CrontabEdit::wrapping(const Ledger& ledger, const ReadOptions& options) {
    CrontabEdit edit{TRY(readUserCrontab())};
    std::vector<ImportedFile> files;
    files.push_back(TRY(jobsIn(edit.before, ledger, options)));
    std::vector<std::string_view> lines = split(edit.before, "\n");
    for (const auto& [number, line] : files.front().wrappedLines)
        lines.at(number - 1) = line;
    edit.after = fmt::to_string(fmt::join(lines, "\n"));
    const std::set<std::string> lanes = noteDifferences(edit);
    if (lanes.empty())
        return edit;
    // They are declared with no regard to the ledger, since an import would not revive the lanes that an
    // undoing retired.
    edit.events = TRY(importers::join(std::move(files))).events;
    std::erase_if(edit.events,
                  [&](const Event& event) { return !lanes.contains(std::string(laneOf(event))); });
    return edit;
}

Result<CrontabEdit> CrontabEdit::unwrapping(const Ledger& ledger, const ReadOptions& options) {
    if (stampOf(backupPath()).empty())
        return fail(ProblemCode::NotFound,
                    "there is nothing to undo: no crontab has been wrapped by this account");
    CrontabEdit edit{.before = TRY(readUserCrontab()), .wraps = false};
    edit.after = unwrapped(edit.before);
    const std::set<std::string> lanes = noteDifferences(edit);
    for (const std::string& lane :
         lanes.empty() ? lanes : TRY(emptyIfAbsent(ledger.laneIds(std::vector(lanes.begin(), lanes.end())))))
        edit.events.emplace_back(Mark{EventKind::Retire, lane, options.now});
    return edit;
}

Result<void> CrontabEdit::apply(const Ledger& ledger) const {
    if (TRY(readUserCrontab()) != before)
        return fail(ProblemCode::Io, "the crontab has changed since it was shown", "Run the command again.");
    if (wraps) {
        const std::string original = unwrapped(before);
        if (!makePrivateFolder(backupFolder()))
            return fail(systemProblem("create", backupFolder()));
        TRY(replaceFile(backupPath(), original, Readers::OwnerOnly));
        TRY(replaceFile(wrappedPath(), after, Readers::OwnerOnly));
        // A ledger that cannot be written is found out before the jobs depend on it.
        TRY(ledger.append({}, clockNow()));
    }
    if (const process::Finished installed = TRY(runCrontab("-", after)); installed.exit.status != 0)
        return fail(ProblemCode::Io,
                    fmt::format("crontab did not take the change: {}", trimmed(installed.error)),
                    "Your crontab is as it was.");
    return events.empty() ? Result<void>() : ledger.append(events, clockNow()).map([](const Appended&) {});
}

} // namespace stillgreen::discovery
