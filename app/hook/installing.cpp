#include "app/hook/installing.h"

#include "app/hook/answers.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace stillgreen::hook {
namespace {

/// Where an agent keeps its hooks, and how it spells them. Lists of events are separated by spaces.
struct Dialect {
    std::string_view projectFile;
    const char* userVariable = nullptr; ///< The environment variable that moves `userFolder`.
    std::string_view userFolder;        ///< Appended to the home folder.
    std::string_view userFile;          ///< Relative to `userFolder`.
    std::string_view before;
    std::string_view after;
    std::string_view afterBatch;
    std::string_view judged;   ///< The pattern of the tools that the hook may block.
    std::string_view followed; ///< The pattern of the tools that it only follows.
};

constexpr std::array dialects{
    Dialect{".claude/settings.json", "CLAUDE_CONFIG_DIR", "/.claude", "settings.json", "PreToolUse",
            "PostToolUse PostToolUseFailure", "PostToolBatch",
            "Edit|MultiEdit|NotebookEdit|Write|Bash|PowerShell|Monitor", "Read|Agent|ExitWorktree|mcp__.*"},
    Dialect{".codex/hooks.json", "CODEX_HOME", "/.codex", "hooks.json", "PreToolUse", "PostToolUse", "",
            "Bash|apply_patch", "mcp__.*"},
    // Gemini looks for a pattern anywhere in a tool's name.
    Dialect{".gemini/settings.json", "GEMINI_CLI_HOME", "", ".gemini/settings.json", "BeforeTool",
            "AfterTool", "", "^(write_file|replace|run_shell_command)$",
            "^(read_file|read_many_files|mcp_.*)$"},
    Dialect{".github/hooks/stillgreen.json", "COPILOT_HOME", "/.copilot", "hooks/stillgreen.json",
            "preToolUse", "postToolUse postToolUseFailure", "",
            "bash|powershell|write_bash|write_powershell|create|edit|str_replace_editor|apply_patch",
            "view|task"},
};

const Dialect& dialectOf(Agent agent) {
    return dialects.at(static_cast<std::size_t>(agent));
}

std::string userFileOf(const Dialect& dialect) {
    const std::string moved = environmentValue(dialect.userVariable);
    return fmt::format("{}/{}", moved.empty() ? homeFolder() + std::string(dialect.userFolder) : moved,
                       dialect.userFile);
}

/// Without `|| exit 2`, most agents would take a crash or a missing program for a pass. Copilot's model would
/// not be told why. Its cloud agent, which alone has that variable, has no program, no rules and no
/// colleague.
std::string judgingCommand(Agent agent, const std::string& program, const std::string& flags) {
    std::string command = fmt::format("{} hook{} || exit {}", program, flags, exitBlocksAgent);
    if (agent != Agent::Copilot)
        return command;
    return fmt::format(
        R"(command -v {} >/dev/null || {{ test -n "$COPILOT_AGENT_PROMPT" && exit 0; echo {}; }}; {})",
        program,
        shellWord(denialFor("Stillgreen's hook is set up here, but the program was not found. Ask "
                            "the user to install it, or to remove the hook.")),
        command);
}

Json entryFor(Agent agent, std::string_view matcher, const std::string& command) {
    Json entry = Json::object();
    if (!matcher.empty())
        entry["matcher"] = matcher;
    const auto timeout = agent == Agent::Gemini ? Duration(agentsTimeout).count() : agentsTimeout.count();
    if (agent == Agent::Copilot)
        entry.update({{"type", "command"}, {"bash", command}, {"timeoutSec", timeout}});
    else
        entry["hooks"] = Json::array({{{"type", "command"}, {"command", command}, {"timeout", timeout}}});
    return entry;
}

/// Each entry with its event. Only one of them can block, so a machine without the program can still read,
/// and no tool's result is ever withheld.
std::vector<std::pair<std::string_view, Json>> entriesFor(Agent agent, const std::string& program,
                                                          const std::string& flags) {
    const Dialect& dialect = dialectOf(agent);
    const std::string following = fmt::format("{} hook{} || true", program, flags);
    std::vector<std::pair<std::string_view, Json>> entries;
    entries.emplace_back(dialect.before,
                         entryFor(agent, dialect.judged, judgingCommand(agent, program, flags)));
    entries.emplace_back(dialect.before, entryFor(agent, dialect.followed, following));
    for (const std::string_view event : words(dialect.after))
        for (const std::string_view tools : {dialect.judged, dialect.followed})
            entries.emplace_back(event, entryFor(agent, tools, following));
    if (!dialect.afterBatch.empty())
        entries.emplace_back(dialect.afterBatch, entryFor(agent, "", following));
    return entries;
}

bool isOurs(const Json& entry) {
    const auto runsUs = [&](const char* key) {
        if (!entry.contains(key) || !entry[key].is_string())
            return false;
        const std::string command = entry[key];
        return contains(command, "stillgreen hook") || contains(command, "stillgreen' hook");
    };
    return runsUs("command") || runsUs("bash");
}

/// Removes Stillgreen's hooks from `value`, and each list or object that held nothing else. Returns whether
/// `value` is left empty.
bool removeOurs(Json& value) {
    if (value.is_object() && (isOurs(value) || value.contains("hooks")))
        return isOurs(value) || removeOurs(value["hooks"]);
    if (!value.is_structured() || value.empty())
        return false;
    for (auto member = value.begin(); member != value.end();)
        member = removeOurs(*member) ? value.erase(member) : std::next(member);
    return value.empty();
}

Json withoutOurs(Json settings) {
    if (settings.contains("hooks") && removeOurs(settings["hooks"]))
        settings.erase("hooks");
    return settings;
}

/// Parses a settings file, and checks that it and its `hooks` member are objects.
Result<Json> settingsIn(const std::string& file, const std::optional<std::string>& bytes) {
    const auto read = [&]() -> Result<Json> {
        const std::string text = TRY(decodeText(bytes.value_or("")));
        if (trimmed(text).empty())
            return Json::object();
        json::Document document(file);
        TRY(document.parse(text));
        return catching([&] {
            const json::Value root = document.root();
            if (const auto hooks = root.find("hooks"))
                hooks->forEachMember([](std::string_view, const json::Value&) {});
            return Json::parse(text);
        });
    };
    return read().map_error([&](Problem problem) {
        problem.help =
            "It was left as it is. Comments could not be kept, so add the hook to such a file by hand.";
        return inFile(std::move(problem), file);
    });
}

/// Formats `settings` with the indentation and line ends of `before`, the file's old text.
std::string textOf(const Json& settings, std::string_view before) {
    const std::size_t lineEnd = before.find('\n');
    const std::string_view second = lineEnd != std::string_view::npos ? before.substr(lineEnd + 1) : "";
    const std::size_t indent = std::min(second.find_first_not_of(" \t"), second.size());
    const std::string text =
        (indent > 0 ? settings.dump(static_cast<int>(indent), second.front()) : settings.dump(2)) + '\n';
    return contains(before, "\r\n") ? fmt::to_string(fmt::join(split(text, "\n"), "\r\n")) : text;
}

Result<std::optional<std::string>> bytesOf(const std::string& file) {
    if (stampOf(file).empty())
        return std::nullopt;
    return TRY(readBytes(file));
}

/// The path of the backup that holds a settings file as it was without the hook.
std::string backupOf(const std::string& file) {
    return stateFolder() + "/hook-backups/" + sha256(realPath(file)).substr(0, 16) + ".json";
}

Result<SettingsEdit> unchanged(Agent agent, bool forUser) {
    const Dialect& dialect = dialectOf(agent);
    std::string file(dialect.projectFile);
    if (forUser)
        file = userFileOf(dialect);
    const std::optional<std::string> bytes = TRY(bytesOf(file));
    return SettingsEdit{file, bytes, bytes};
}

bool runsAfterEdits(const Json& entry) {
    if (!entry.is_object() || !entry.contains("matcher") || !entry["matcher"].is_string())
        return true;
    const RE2 matcher(entry["matcher"].get<std::string>(), RE2::Quiet);
    return !matcher.ok() || RE2::PartialMatch("Edit", matcher) ||
           std::ranges::any_of(
               nameList("Write", "apply_patch", "replace", "write_file", "edit", "create"),
               [&](std::string_view tool) { return RE2::FullMatch(std::string(tool), matcher); });
}

bool hasOtherHookAfterEditsIn(const std::string& file) {
    const Result<Json> found =
        bytesOf(file).and_then([&](const auto& bytes) { return settingsIn(file, bytes); });
    const Json hooks = withoutOurs(found.value_or(Json::object())).value("hooks", Json::object());
    return std::ranges::any_of(
        nameList("PostToolUse", "postToolUse", "AfterTool"), [&](std::string_view event) {
            const auto entries = hooks.find(event);
            return entries != hooks.end() && std::any_of(entries->begin(), entries->end(), runsAfterEdits);
        });
}

} // namespace

bool hasOtherHookAfterEdits(const std::string& folder) {
    namespace fs = std::filesystem;
    std::vector<std::string> files{folder + "/.claude/settings.local.json"};
    for (const Dialect& dialect : dialects)
        for (const fs::path& file : {fs::path(folder) / dialect.projectFile, fs::path(userFileOf(dialect))}) {
            files.push_back(file);
            // Copilot reads every file in its folder of hooks.
            std::error_code error;
            if (file.filename() == "stillgreen.json")
                for (fs::directory_iterator entry(file.parent_path(), error), end; !error && entry != end;
                     entry.increment(error))
                    if (entry->path().extension() == ".json" && entry->path() != file)
                        files.push_back(entry->path());
        }
    return std::ranges::any_of(files, hasOtherHookAfterEditsIn);
}

Result<SettingsEdit> SettingsEdit::installing(Agent agent, bool forUser, const std::string& program,
                                              const std::string& flags) {
    SettingsEdit edit = TRY(unchanged(agent, forUser));
    const Json found = TRY(settingsIn(edit.file, edit.before));
    Json settings = withoutOurs(found);
    if (agent == Agent::Copilot)
        settings.emplace("version", 1);
    for (const auto& [event, entry] : entriesFor(agent, program, flags)) {
        Json& entries = settings["hooks"][std::string(event)];
        if (!entries.is_null() && !entries.is_array())
            return fail({ProblemCode::Schema,
                         "expected a list of hooks",
                         {.file = edit.file, .path = "hooks." + std::string(event)}});
        entries.push_back(entry);
    }
    // nlohmann::json sorts its keys, so this comparison ignores their order.
    if (nlohmann::json(settings) != nlohmann::json(found))
        edit.after = textOf(settings, edit.before.value_or(""));
    return edit;
}

Result<SettingsEdit> SettingsEdit::undoing(Agent agent, bool forUser) {
    SettingsEdit edit = TRY(unchanged(agent, forUser));
    const Json found = TRY(settingsIn(edit.file, edit.before));
    const Json settings = withoutOurs(found);
    if (settings == found)
        return edit;
    const std::optional<std::string> backup = TRY(bytesOf(backupOf(edit.file)));
    const bool hasOnlyVersion =
        agent == Agent::Copilot && settings.size() == 1 && settings.contains("version");
    if (backup && settingsIn(edit.file, backup) == settings)
        edit.after = backup;
    else if (settings.empty() || hasOnlyVersion)
        edit.after.reset();
    else
        edit.after = textOf(settings, *edit.before);
    return edit;
}

Result<void> SettingsEdit::apply() const {
    namespace fs = std::filesystem;
    if (TRY(bytesOf(file)) != before)
        return fail({ProblemCode::Io, "this file has changed meanwhile", {.file = file}, "Try again."});
    const std::string backup = backupOf(file);
    std::error_code error;
    if (const Json found = TRY(settingsIn(file, before)); !before)
        fs::remove(backup, error);
    else if (withoutOurs(found) == found && makePrivateFolder(fs::path(backup).parent_path()))
        TRY(replaceFile(backup, *before, Readers::OwnerOnly));
    if (!after)
        return fs::remove(file, error) ? Result<void>() : fail(systemProblem("remove", file));
    fs::create_directories(fs::path(file).parent_path(), error);
    return replaceFile(file, *after);
}

} // namespace stillgreen::hook
