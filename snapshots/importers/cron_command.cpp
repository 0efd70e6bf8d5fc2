#include "snapshots/importers/cron_command.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "snapshots/importers/cron_names.h"
#include "snapshots/importers/cron_secrets.h"
#include "snapshots/importers/cron_shell.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen::crontabs {
namespace {

/// Debian's cron refuses a whole table that has a longer command.
constexpr std::size_t longestCommand = 998;

std::string withPercentsEscaped(std::string_view text) {
    return fmt::to_string(fmt::join(split(text, "%"), "\\%"));
}

/// Whether the script has to run through a shell. Any first word but a path could be a builtin, a keyword or
/// an assignment.
bool needsShell(std::string_view script) {
    const std::optional<CommandList> list = parseShell(script);
    if (!list || list->size() > 1)
        return true;
    if (const Pipeline& first = list->front();
        first.commands.size() > 1 || first.isNegated || !first.link.empty())
        return true;
    const ShellCommand& command = list->front().commands.front();
    return command.words.empty() || !command.redirections.empty() || isAssignment(command.words.front()) ||
           !contains(command.words.front(), "/");
}

class LineWrapper {
public:
    LineWrapper(const Entry& entry, std::string_view lane, std::string_view ledger, const Host& host)
        : entry_(entry), lane_(lane), ledger_(ledger), host_(host), parts_(partsOf(entry.command)),
          wasWrapped_(!laneReportedTo(entry.command).empty()) {}

    Wrapping wrap() const {
        if (!wasWrapped_ && !isOneOf(baseNameOf(host_.shell), "sh dash ash bash zsh ksh mksh") &&
            needsShell(parts_.script))
            return leftAlone("its SHELL does not quote as sh does");
        if (!wasWrapped_ && !parts_.input.empty() && host_.hasBusyboxCron)
            return leftAlone("busybox's cron and the others read its `%` differently");
        if (!wasWrapped_ && !parts_.input.empty() && !parseShell(parts_.script))
            return cutByPercent();

        const Repaired safe = repaired(Repairs::Safe);
        Wrapping wrapping{.line = lineOf(safe), .maySkip = safe.maySkip, .failsOnGuard = safe.failsOnGuard};
        wrapping.changes = wrapping.line != original();
        wrapping.hidesStatus = !safe.stillHides.empty() || (wasWrapped_ && safe.hidesLess);
        if (wrapping.changes && isTooLong(wrapping.line) && !isTooLong(original())) {
            Wrapping unchanged =
                leftAlone("it would be longer than Debian's cron allows. Move its command into a script");
            unchanged.hidesStatus = wrapping.hidesStatus;
            return unchanged;
        }
        if (safe.stillHides.empty())
            return wrapping;
        wrapping.warning =
            fmt::format("can exit 0 though its job failed: {}", fmt::join(safe.stillHides, "; "));
        const Repaired all = repaired(Repairs::All);
        if (repair(all.line, host_, Repairs::Safe).stillHides.empty() && !isTooLong(lineOf(all)))
            wrapping.mended = lineOf(all);
        else
            wrapping.warning += ". Move its command into a script that exits as the job does";
        return wrapping;
    }

private:
    std::string original() const { return std::string(entry_.head).append(entry_.command); }
    bool isTooLong(const std::string& line) const {
        return line.size() - entry_.head.size() > longestCommand;
    }

    Repaired repaired(Repairs extent) const {
        if (wasWrapped_)
            return repair(parts_.script, host_, extent);
        // A blank at the end is dropped unless it is escaped. A carriage return is a part of the last word.
        const std::string_view script = parts_.script.substr(0, parts_.script.find_last_not_of(" \t") + 1);
        return repair(withWrapper(script.ends_with('\\') ? parts_.script : script, lane_, ledger_), host_,
                      extent);
    }

    std::string lineOf(const Repaired& script) const {
        return fmt::format("{}{}{}{}", entry_.head, parts_.options, script.line, parts_.input);
    }

    Wrapping leftAlone(std::string_view why) const {
        return {.line = original(), .warning = fmt::format("is left as it is: {}", why)};
    }

    /// A bare `%` inside quotes or `$(date +%F)` is a mistake: the shell is given half a command.
    Wrapping cutByPercent() const {
        Wrapping wrapping =
            leftAlone("cron ends its command at the `%`, and the shell cannot read what is left");
        std::string command;
        for (CommandParts parts = partsOf(entry_.command);; parts = partsOf(parts.input.substr(1))) {
            command.append(parts.options).append(parts.script);
            if (parts.input.empty())
                break;
            command += "\\%";
        }
        Entry escaped = entry_;
        escaped.command = command;
        if (parseShell(partsOf(command).script))
            wrapping.mended = LineWrapper(escaped, lane_, ledger_, host_).wrap().line;
        return wrapping;
    }

    const Entry& entry_;
    std::string_view lane_;
    std::string_view ledger_;
    const Host& host_;
    CommandParts parts_;
    bool wasWrapped_;
};

} // namespace

std::vector<std::string> Wrapping::warnings(std::string_view subject) const {
    if (warning.empty())
        return {};
    if (mended.empty())
        return {fmt::format("{} {}.", subject, warning)};
    return {fmt::format("{} {}. This line mends it:", subject, warning),
            "  " + repairUtf8(withoutSecrets(trimmed(mended)))};
}

std::vector<std::string> Wrapping::warningsAsItStands(std::string_view subject) const {
    if (!hidesStatus || !warning.empty())
        return warnings(subject);
    return Wrapping{.mended = line, .warning = "reports, but can exit 0 though its job failed or did not run"}
        .warnings(subject);
}

std::string withWrapper(std::string_view script, std::string_view lane, std::string_view ledger) {
    const std::string self = std::filesystem::path(realPath("/proc/self/exe")).replace_filename("stillgreen");
    std::string wrapper = fmt::format("{} run {}", shellWord(self), shellWord(lane));
    if (ledger.starts_with("--server "))
        wrapper += fmt::format(" {}", ledger);
    else if (!ledger.empty())
        wrapper += " --db " + shellWord(ledger);
    return fmt::format("{} -- {}", withPercentsEscaped(wrapper),
                       needsShell(script) ? "\"${SHELL:-/bin/sh}\" -c " + shellWord(script)
                                          : std::string(script));
}

Wrapping wrap(const Entry& entry, std::string_view lane, std::string_view ledger, Host host) {
    host.shell = entry.shell;
    return LineWrapper(entry, lane, ledger, host).wrap();
}

} // namespace stillgreen::crontabs
