#include "app/hook/installing.h"
#include "app/hook/operations.h"
#include "app/operation/connection.h"
#include "app/present/job_output.h"
#include "core/base/redaction.h"
#include "core/base/utf8.h"

#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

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

/// This program as a word of a shell command.
std::string ownProgram() {
    const std::string self = realPath("/proc/self/exe");
    const std::string path = environmentValue("PATH");
    const bool isOnPath = std::ranges::any_of(split(path, ":"), [&](std::string_view folder) {
        return realPath(std::filesystem::path(folder) / "stillgreen") == self;
    });
    return isOnPath ? "stillgreen" : shellWord(self);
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
    const std::string flags = TRY(ledgerFlagsOf(context));
    hook::SettingsEdit edit =
        TRY(request.undoes
                ? hook::SettingsEdit::undoing(request.agent, request.isForUser)
                : hook::SettingsEdit::installing(request.agent, request.isForUser, ownProgram(), flags));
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

} // namespace

Operation hookInstallOperation() {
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

} // namespace stillgreen
