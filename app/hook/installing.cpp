#include "app/hook/installing.h"

#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::hook {
namespace {

/// Where an agent keeps its hooks, and how it spells them.
struct Dialect {
    std::string_view projectFile;
    std::string_view userFile; ///< Relative to the home folder.
    std::string_view events;   ///< Event names, separated by spaces.
    std::string_view tools;    ///< The pattern of tool names. Copilot has none.
};

constexpr std::array dialects{
    Dialect{".claude/settings.json", ".claude/settings.json", "PreToolUse PostToolUse PostToolUseFailure",
            "Read|Edit|MultiEdit|NotebookEdit|Write|Bash"},
    Dialect{".codex/hooks.json", ".codex/hooks.json", "PreToolUse PostToolUse", "Bash|apply_patch"},
    Dialect{".gemini/settings.json", ".gemini/settings.json", "BeforeTool AfterTool",
            "read_file|read_many_files|write_file|replace|run_shell_command"},
    Dialect{".github/hooks/stillgreen.json", ".copilot/hooks/stillgreen.json",
            "preToolUse postToolUse postToolUseFailure", ""},
};

const Dialect& dialectOf(Agent agent) {
    return dialects.at(static_cast<std::size_t>(agent));
}

Json entryFor(Agent agent, const std::string& command) {
    if (agent == Agent::Copilot)
        return {{"type", "command"}, {"bash", command}, {"timeoutSec", agentsTimeout.count()}};
    const auto timeout = agent == Agent::Gemini ? Duration(agentsTimeout).count() : agentsTimeout.count();
    return {{"matcher", dialectOf(agent).tools},
            {"hooks", Json::array({{{"type", "command"}, {"command", command}, {"timeout", timeout}}})}};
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
        file = homeFolder() + '/' + std::string(dialect.userFile);
    const std::optional<std::string> bytes = TRY(bytesOf(file));
    return SettingsEdit{file, bytes, bytes};
}

} // namespace

Result<SettingsEdit> SettingsEdit::installing(Agent agent, bool forUser, const std::string& command) {
    SettingsEdit edit = TRY(unchanged(agent, forUser));
    const Json found = TRY(settingsIn(edit.file, edit.before));
    Json settings = withoutOurs(found);
    if (agent == Agent::Copilot)
        settings.emplace("version", 1);
    for (const std::string_view event : words(dialectOf(agent).events)) {
        Json& entries = settings["hooks"][std::string(event)];
        if (!entries.is_null() && !entries.is_array())
            return fail({ProblemCode::Schema,
                         "expected a list of hooks",
                         {.file = edit.file, .path = "hooks." + std::string(event)}});
        entries.push_back(entryFor(agent, command));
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
