#include "app/hook/operations.h"

#include "app/config/config_file.h"
#include "app/decisions/operations.h"
#include "app/decisions/reports.h"
#include "app/decisions/served_guard.h"
#include "app/hook/installing.h"
#include "app/hook/rules.h"
#include "app/hook/session.h"
#include "app/operation/connection.h"
#include "app/present/job_output.h"
#include "core/base/redaction.h"
#include "core/base/utf8.h"
#include "core/time/duration.h"

#include <csignal>
#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/time.h>
#include <unistd.h>

namespace stillgreen {
namespace {

/// The one status that blocks in every agent, with a reason on standard error and nothing on standard output.
constexpr int exitBlocksAgent = 2;

constexpr Duration usualBudget = hook::agentsTimeout * 2 / 3;

/// An agent lets a call through when its hook is too slow, so the hook blocks first, whatever it is stuck in.
void blockAfter(Duration budget) {
    std::signal(SIGALRM, [](int /*signal*/) {
        constexpr std::string_view reason =
            "stillgreen: blocked, because its checks took too long. Try again.\n";
        std::ignore = ::write(STDERR_FILENO, reason.data(), reason.size());
        ::_exit(exitBlocksAgent);
    });
    const std::chrono::microseconds wait = std::max(budget, tick);
    const itimerval timer{.it_value = {wait.count() / std::micro::den, wait.count() % std::micro::den}};
    ::setitimer(ITIMER_REAL, &timer, nullptr);
}

struct RunHook {
    Duration budget = usualBudget;
    std::string scope;
};

int blockFor(const hook::ToolCall& asked, std::span<const std::string> changed, const Context& context,
             Terminal& terminal) {
    std::vector<std::string> causes;
    std::vector<Line> lines{"Blocked by Stillgreen: somebody else has changed what you read."};
    for (const std::string& path : changed) {
        causes.push_back(fmt::format("{} {}", path, stampOf(path).empty() ? "is gone" : "has changed"));
        lines.emplace_back("  - " + causes.back());
    }
    lines.emplace_back("Read each again, with your tool for reading files or a plain `cat FILE`. Then check "
                       "that your plan still holds, and go on.");
    terminal.notePage(Page().paragraph(std::move(lines)));
    // The block stands whether or not the audit can be written.
    std::ignore = Referee(context.ledger, context)
                      .recordBlock({asked.tool, asked.command.empty() ? listed(asked.files) : asked.command},
                                   causes, std::chrono::seconds(1));
    return exitBlocksAgent;
}

Result<int> applyRules(const std::string& command, const RunHook& request, const Context& context,
                       Terminal& terminal) {
    const std::vector<HookRule> rules = TRY(readConfiguration(hookRulesIn));
    for (const HookRule& each : rules) {
        if (!each.appliesTo(command))
            continue;
        const Ledger ledger = TRY(context.ledgerIn(request.scope));
        ledger.engine().keepConnections(true);
        // A source that is slow can then still be named as the cause.
        const CheckOptions options{
            .now = clockNow(), .zone = context.zone(), .budget = request.budget * 3 / 4};
        if (const Ruling ruling =
                TRY(Referee(ledger, context).rule({each.references, each.policy, {command}}, options));
            !ruling.allowed) {
            terminal.notePage(
                report(ruling).page().line("A rule under `hooks` in Stillgreen's config.yaml requires this. "
                                           "Tell the user, and do not work around it."));
            return exitBlocksAgent;
        }
    }
    return exitFine;
}

Result<int> judgeToolCall(const RunHook& request, const Context& context, Terminal& terminal) {
    const hook::ToolCall asked = TRY(hook::ToolCall::from(TRY(readInput("-")).text));
    if (asked.kind == hook::ToolCall::Kind::Other)
        return exitFine;
    if (const std::vector<std::string> changed = TRY(hook::follow(asked)); !changed.empty())
        return blockFor(asked, changed, context, terminal);
    return asked.stage == hook::ToolCall::Stage::Before && !asked.command.empty()
               ? applyRules(asked.command, request, context, terminal)
               : exitFine;
}

Result<int> runAgentsHook(const RunHook& request, const Context& context, Terminal& terminal) {
    if (::isatty(STDIN_FILENO) == 1)
        return fail(ProblemCode::Usage, "a coding agent runs this, and gives it JSON",
                    "Set that up with `stillgreen hook install AGENT`.");
    blockAfter(request.budget);
    const Result<int> status = judgeToolCall(request, context, terminal);
    if (!status)
        terminal.note(fmt::format("blocked, because the hook could not check this: {}. {}",
                                  describe(status.error()), status.error().help));
    return status.value_or(exitBlocksAgent);
}

Operation agentsHookOperation() {
    return {.name = "hook",
            .summary =
                "Block a coding agent's edit or command once somebody else has changed a file that it read.",
            .details =
                "The agent runs it before and after each tool. It is silent, or exits 2 with the reason.\nIt "
                "does not see a file that a search or a shell command read, unless that is a plain `cat`, "
                "`head`, `tail`, `nl` or `sed -n`.",
            .example = "stillgreen hook install claude",
            .parameters = {{&RunHook::budget, "--budget", "DURATION",
                            "Block after this long. By default 20s. Keep it below the agent's time-out."},
                           scopeOption(&RunHook::scope)},
            .run = takenOverBy(runAgentsHook),
            .reach = {Place::Caller},
            .usesClock = true};
}

/// The flags that give the hook the ledger or the server that its installer named.
Result<std::string> ledgerFlagsOf(const Context& context) {
    const Options& options = context.options;
    if (options.server.empty())
        return options.db ? " --db " + shellWord(context.ledger.identity()) : "";
    if (options.db)
        return fail(ProblemCode::Usage, "--db and --server do not go together");
    // A project's settings are shared, so they must not get a URL with a password.
    TRY(requireServerUrl(options.server));
    std::string flags = " --server " + shellWord(options.server);
    if (!options.caFile.empty())
        flags += " --ca-file " + shellWord(realPath(options.caFile));
    return options.isInsecure ? flags + " --insecure" : flags;
}

/// Without `|| exit 2`, most agents would take a crash or a missing program for a pass.
std::string hookCommand(const std::string& flags) {
    const std::string self = realPath("/proc/self/exe");
    const std::string path = environmentValue("PATH");
    const bool isOnPath = std::ranges::any_of(split(path, ":"), [&](std::string_view folder) {
        return realPath(std::filesystem::path(folder) / "stillgreen") == self;
    });
    return fmt::format("{} hook{} || exit {}", isOnPath ? "stillgreen" : shellWord(self), flags,
                       exitBlocksAgent);
}

Page changePage(const hook::SettingsEdit& edit) {
    std::vector<Line> lines;
    for (const auto& [kind, text] :
         diffOfOutputs(repairUtf8(edit.before.value_or("")), repairUtf8(edit.after.value_or(""))))
        if (kind != DiffLine::Kind::Same)
            lines.emplace_back((kind == DiffLine::Kind::Added ? "+ " : "- ") + redacted(text),
                               kind == DiffLine::Kind::Added ? Tone::Good : Tone::Bad);
    return lines.empty() ? Page() : Page().heading(edit.file).paragraph(std::move(lines));
}

struct InstallHook {
    hook::Agent agent = hook::Agent::Claude;
    bool isForUser = false;
    bool undoes = false;
    bool dryRun = false;
    bool isConfirmed = false;
};

struct Installation {
    hook::SettingsEdit edit;
    bool wasShown = false; ///< The user has seen the change already, in a question.
    bool isApplied = false;
};

Result<Installation> installHook(const InstallHook& request, const Context& context) {
    const std::string command = hookCommand(TRY(ledgerFlagsOf(context)));
    hook::SettingsEdit edit =
        TRY(request.undoes ? hook::SettingsEdit::undoing(request.agent, request.isForUser)
                           : hook::SettingsEdit::installing(request.agent, request.isForUser, command));
    if (edit.after == edit.before || request.dryRun)
        return Installation{std::move(edit)};
    const bool asks = context.caller.confirm && !request.isConfirmed;
    const bool isApplied = !asks || context.caller.confirm(changePage(edit), "Make this change?");
    if (isApplied)
        TRY(edit.apply());
    return Installation{std::move(edit), asks, isApplied};
}

std::string installationInWords(const Installation& done, const InstallHook& request) {
    const hook::SettingsEdit& edit = done.edit;
    if (edit.after == edit.before)
        return fmt::format("{} has {}.", edit.file,
                           request.undoes ? "no hook of Stillgreen's" : "the hook already");
    if (!done.isApplied)
        return "Nothing was changed.";
    if (request.undoes)
        return "The hook is gone from " + edit.file + '.';
    return fmt::format(
        "The hook is in {}, from the agent's next session on.{} `--undo` takes it out.", edit.file,
        request.agent == hook::Agent::Codex ? " Codex skips it until you trust it there." : "");
}

Reply showInstallation(const Installation& done, const InstallHook& request, const Options& /*options*/) {
    const std::string outcome = installationInWords(done, request);
    return {{[&done, outcome] { return (done.wasShown ? Page() : changePage(done.edit)).line(outcome); },
             [&done, outcome]() -> Json {
                 return {{"file", done.edit.file},
                         {"changed", done.isApplied},
                         {"difference", toTerminal(changePage(done.edit), false)},
                         {"message", outcome}};
             }},
            exitAttentionIf(done.wasShown && !done.isApplied)};
}

Operation installOperation() {
    return {
        .name = "hook install",
        .summary = "Add that hook to a coding agent's settings, and show the change.",
        .example = "stillgreen hook install claude\nstillgreen hook install codex --user --undo",
        .parameters =
            {{&InstallHook::agent, "AGENT", "", "claude, codex, gemini or copilot.", {}, Presence::Required},
             {&InstallHook::isForUser, "--user", "",
              "In your own settings, and not those of the project in this folder."},
             {&InstallHook::undoes, "--undo", "", "Take it out."},
             {&InstallHook::dryRun, "--dry-run", "", "Only show the change."},
             {&InstallHook::isConfirmed, "--yes", "", "Do not ask, even at a terminal."}},
        .run = answeredBy(installHook, showInstallation),
        .reach = {Place::Anywhere}};
}

} // namespace

Operations hookOperations() {
    return {agentsHookOperation(), installOperation()};
}

} // namespace stillgreen
