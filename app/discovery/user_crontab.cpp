#include "app/discovery/user_crontab.h"

#include "app/config/saved_logins.h"
#include "app/runner/delivery.h"
#include "app/sources/importing.h"
#include "core/base/folders.h"
#include "core/base/utf8.h"
#include "core/process/child.h"
#include "snapshots/evidence_file.h"
#include "snapshots/importers/cron_command.h"
#include "snapshots/importers/cron_names.h"
#include "snapshots/importers/cron_secrets.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::discovery {
namespace {

/// The path of a copy of the crontab as it was last wrapped. Each of its lines stands for the same line of
/// the backup.
std::string wrappedPath() {
    return stateFolder() + "/crontab.wrapped";
}

Result<process::Finished> runCrontab(const char* argument, std::string input) {
    return process::run({.arguments = {"env", "LC_ALL=C", "crontab", argument}},
                        {.input = std::move(input),
                         .capturesOutput = true,
                         .deadline = Deadline(std::chrono::seconds(30)),
                         .keepsErrorApart = true});
}

std::string unwrapped(std::string_view crontab) {
    std::string backup = readBytes(CrontabEdit::backupPath()).value_or("");
    const std::string wrapped = readBytes(wrappedPath()).value_or("");
    const std::vector<std::string_view> originals = split(backup, "\n");
    const std::vector<std::string_view> replacements = split(wrapped, "\n");
    if (crontab == wrapped)
        return backup;
    if (originals.size() != replacements.size())
        return std::string(crontab);
    std::vector<std::string_view> lines = split(crontab, "\n");
    for (std::string_view& line : lines)
        if (const auto found = std::ranges::find(replacements, line); found != replacements.end())
            line = originals[found - replacements.begin()];
    return fmt::to_string(fmt::join(lines, "\n"));
}

ShownLine shownLine(std::string_view before, std::string_view after) {
    return {repairUtf8(crontabs::withoutSecrets(before)), repairUtf8(crontabs::withoutSecrets(after))};
}

std::set<std::string> lanesReportedToIn(std::string_view crontab) {
    std::set<std::string> lanes;
    for (const crontabs::Entry& entry : crontabs::readTable(crontab, false).entries)
        lanes.insert(crontabs::laneReportedTo(entry.command));
    lanes.erase("");
    return lanes;
}

/// The lanes that `crontab` reports to and `other` does not.
std::set<std::string> lanesOnlyIn(std::string_view crontab, std::string_view other) {
    std::set<std::string> lanes = lanesReportedToIn(crontab);
    for (const std::string& lane : lanesReportedToIn(other))
        lanes.erase(lane);
    return lanes;
}

Result<std::set<std::string>> lanesInLedger(const std::set<std::string>& lanes, const Ledger& ledger) {
    if (lanes.empty())
        return lanes;
    return emptyIfAbsent(ledger.laneIds(std::vector(lanes.begin(), lanes.end())));
}

/// Whether a wrapped line names another place than `server`, which is empty for a ledger.
bool reportsElsewhere(std::string_view line, const std::string& server) {
    const std::string_view wrapper = line.substr(0, line.find(" -- "));
    if (server.empty())
        return contains(wrapper, " --server ");
    return !contains(std::string(wrapper) + ' ', " --server " + shellWord(server) + ' ');
}

/// Gives a new line a lane of its own, if the server has its lane already. Another machine may run the same
/// command, and its successes must not vouch for this one's job.
void keepMachinesApart(std::vector<std::string>& lanes, const crontabs::Table& table,
                       const Context& context) {
    if (context.server == nullptr || lanes.empty())
        return;
    const Instant now = context.now();
    const Fleet fleet =
        orRefuse(emptyIfAbsent(context.ledger.read({.from = now, .to = now, .lanes = lanes})));
    for (std::size_t index = 0; index < lanes.size(); ++index) {
        const Lane* lane = fleet.lane(lanes[index]);
        if (lane != nullptr && lane->existsAt(now) &&
            crontabs::laneReportedTo(table.entries[index].command).empty())
            lanes[index] += '@' + hostName();
    }
}

/// The token to save so that a job finds one under cron, whose environment has little but `$HOME`.
Result<std::string> tokenToSaveFor(const CrontabEdit& edit) {
    const std::string folder = userFolder("XDG_CONFIG_HOME", ".config");
    if (realPath(folder) != realPath(homeFolder() + "/.config") && !contains(edit.before, "XDG_CONFIG_HOME"))
        return fail(
            ProblemCode::Usage, "cron would not find your token, since it has no $XDG_CONFIG_HOME",
            fmt::format("Put the line XDG_CONFIG_HOME={} at the top of your crontab, and run this again.",
                        folder));
    const std::string given(trimmed(environmentValue("STILLGREEN_TOKEN")));
    const std::string saved = TRY(findLogin(edit.server));
    if (saved.empty())
        return given;
    if (given.empty() || given == saved)
        return "";
    return fail(
        ProblemCode::Usage, "under cron the jobs would use your saved token, and not $STILLGREEN_TOKEN",
        fmt::format("Unset that variable, or save its token with `stillgreen login {}`.", edit.server));
}

/// Works on the crontab's own bytes, so that a line in another encoding still runs the same command.
void wrapLines(CrontabEdit& edit, const ReadOptions& options, const Context& context) {
    const crontabs::Table table = crontabs::readTable(edit.before, false);
    std::vector<std::string> lanes = crontabs::lanesOf(table.entries, options);
    keepMachinesApart(lanes, table, context);
    const crontabs::Host host = crontabs::Host::ofThisMachine();
    const std::vector<std::string_view> originals = split(edit.before, "\n");
    std::vector<std::string> lines(originals.begin(), originals.end());
    for (std::size_t index = 0; index < lanes.size(); ++index) {
        const crontabs::Entry& entry = table.entries[index];
        const std::string subject = fmt::format("Line {} ({})", entry.number, lanes[index]);
        if (!entry.isWhole())
            edit.warnings.push_back(subject +
                                    " is left as it is: it does not have five time fields and a command.");
        if (!entry.isWhole() || entry.runsAtBoot())
            continue;
        if (!edit.server.empty() && !crontabs::laneReportedTo(entry.command).empty() &&
            reportsElsewhere(entry.command, edit.server))
            edit.warnings.push_back(subject + " is wrapped already, and does not name this server. If it "
                                              "reports to a ledger, undo that first, or edit the line.");
        const crontabs::Wrapping wrapping = crontabs::wrap(entry, lanes[index], options.ledger, host);
        edit.hidesStatus = edit.hidesStatus || (wrapping.hidesStatus && !wrapping.warning.empty());
        if (!wrapping.changes) {
            std::ranges::move(wrapping.warnings(subject), std::back_inserter(edit.warnings));
            continue;
        }
        ShownLine& shown = edit.shown.emplace_back(shownLine(originals[entry.number - 1], wrapping.line));
        shown.warnings = wrapping.warnings(subject);
        if (wrapping.failsOnGuard)
            shown.warnings.push_back(fmt::format("{} {}", subject, crontabs::guardAdvice));
        lines[entry.number - 1] = wrapping.line;
    }
    for (const std::size_t number : table.strayLines)
        edit.warnings.push_back(
            fmt::format("Line {} is left as it is: it is no job, setting or comment.", number));
    edit.after = fmt::to_string(fmt::join(lines, "\n"));
}

/// Adds the events that an import of the edited crontab would give for `lanes`.
Result<void> declareLanes(CrontabEdit& edit, const std::set<std::string>& lanes,
                          const importers::KnownLanes& known, ReadOptions options) {
    options.format = "crontab";
    std::vector<ImportedFile> files;
    files.push_back(TRY(readImportedFile(TextStream({"your crontab", edit.after}), options)));
    std::erase_if(files.front().jobs, [&](const FoundJob& job) { return !lanes.contains(job.lane); });
    if (files.front().jobs.empty())
        return {};
    importers::Joined joined = TRY(importers::join(std::move(files), known));
    std::ranges::move(joined.events, std::back_inserter(edit.events));
    return {};
}

Result<void> install(const std::string& crontab) {
    if (const process::Finished installed = TRY(runCrontab("-", crontab)); installed.exit.status != 0)
        return fail(ProblemCode::Io,
                    fmt::format("crontab did not take the change: {}", trimmed(installed.error)),
                    "Your crontab is as it was.");
    return {};
}

Result<void> keepBackup(std::string_view original, std::string_view wrapped) {
    if (!makePrivateFolder(stateFolder()))
        return fail(systemProblem("create", stateFolder()));
    TRY(replaceFile(CrontabEdit::backupPath(), original, Readers::OwnerOnly));
    return replaceFile(wrappedPath(), wrapped, Readers::OwnerOnly);
}

} // namespace

std::string CrontabEdit::backupPath() {
    return stateFolder() + "/crontab.backup";
}

Result<std::string> readUserCrontab() {
    constexpr int notInstalled = 127;
    process::Finished listed = TRY(runCrontab("-l", ""));
    if (listed.exit.status == 0)
        return std::move(listed.output);
    if (listed.exit.status == notInstalled || contains(listed.error, "no crontab"))
        return "";
    return fail(ProblemCode::Io, fmt::format("crontab says: {}", trimmed(listed.error)));
}

Result<CrontabEdit> CrontabEdit::wrapping(const Context& context) {
    const Ledger& ledger = context.ledger;
    CrontabEdit edit{.server = context.options.server};
    edit.before = TRY(readUserCrontab());
    ReadOptions reading = readingForImport(context);
    reading.hasLane = laneLookupIn(ledger);
    TRY(catching([&] { wrapLines(edit, reading, context); }));
    if (!edit.server.empty() && !edit.shown.empty())
        edit.tokenToSave = TRY(tokenToSaveFor(edit));
    if (!edit.tokenToSave.empty())
        edit.warnings.emplace_back("Cron has no $STILLGREEN_TOKEN, so this change also saves that token, as "
                                   "`stillgreen login` does.");

    // Newly wrapped lanes are declared as if the ledger had no lanes, because a normal import would not
    // revive a lane that an earlier undo retired.
    const importers::KnownLanes known = knownLanesOf(ledger);
    TRY(declareLanes(edit, lanesOnlyIn(edit.after, edit.before), {.doubts = known.doubts}, reading));
    // Lanes that already reported are brought up to date, so that the ledger learns which lines hide their
    // status.
    TRY(declareLanes(edit, TRY(lanesInLedger(lanesReportedToIn(edit.before), ledger)), known, reading));
    return edit;
}

Result<CrontabEdit> CrontabEdit::unwrapping(const Context& context) {
    if (stampOf(backupPath()).empty())
        return fail(ProblemCode::NotFound,
                    "there is nothing to undo: no crontab has been wrapped by this account");
    CrontabEdit edit{.wraps = false, .server = context.options.server};
    edit.before = TRY(readUserCrontab());
    edit.after = unwrapped(edit.before);
    const std::vector<std::string_view> linesBefore = split(edit.before, "\n");
    const std::vector<std::string_view> linesAfter = split(edit.after, "\n");
    for (std::size_t line = 0; line < std::min(linesBefore.size(), linesAfter.size()); ++line)
        if (linesBefore[line] != linesAfter[line])
            edit.shown.push_back(shownLine(linesBefore[line], linesAfter[line]));
    std::set<std::string> ended = lanesOnlyIn(edit.before, edit.after);
    for (const std::string_view line : linesBefore)
        if (const std::string lane = crontabs::laneReportedTo(line);
            reportsElsewhere(line, edit.server) && ended.erase(lane) > 0)
            edit.warnings.push_back(
                fmt::format("The lane {0} is not retired, since its line reports elsewhere. Run `stillgreen "
                            "lane retire {0}` with that line's --server or --db.",
                            shellWord(lane)));
    for (const std::set<std::string> lanes = TRY(lanesInLedger(ended, context.ledger));
         const std::string& lane : lanes)
        edit.events.emplace_back(Mark{EventKind::Retire, lane, context.now()});
    return edit;
}

Result<void> CrontabEdit::apply(const Ledger& ledger) const {
    if (TRY(readUserCrontab()) != before)
        return fail(ProblemCode::Io, "the crontab has changed since it was shown", "Run the command again.");
    const auto store = [&](const std::vector<Event>& some) {
        return ledger.append(some, clockNow()).map([](const Appended&) {});
    };
    // An empty append checks that the ledger is writable before any job depends on it.
    if (before != after && (wraps || !server.empty()))
        TRY(store({}));
    if (!wraps || before == after) {
        if (before != after)
            TRY(install(after));
        return events.empty() ? Result<void>() : store(events);
    }

    const std::string original = unwrapped(before);
    TRY(keepBackup(original, after));
    const Result<void> installed = install(after);
    Result<void> declared = installed.and_then([&] { return store(events); });
    if (declared)
        return tokenToSave.empty() ? declared : saveLogin(server, tokenToSave);
    // A narrow token may write, and still be refused these lanes.
    if (installed)
        TRY(install(before));
    // The lines that an earlier adoption wrapped are still in force, and have to stay undoable.
    TRY(keepBackup(original, before));
    return declared;
}

} // namespace stillgreen::discovery
