#pragma once

#include "core/base/text.h"
#include "core/json/writer.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <regex>

namespace stillgreen {

/// A stand-in for Claude Code, Codex, Gemini CLI or Copilot, written from its source or reference. It
/// installs the hook in a project of its own, and runs the entries of the settings as that agent would.
class CodingAgent {
public:
    struct Tool {
        std::string name;
        Json arguments;
    };

    const std::string name;
    Sandbox box;
    std::string session = "one";
    std::string subagent;

    explicit CodingAgent(std::string agent) : name(std::move(agent)) {
        box.shell("stillgreen hook install " + name);
    }

    std::string settings() const {
        return ofAgent(".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json",
                       ".github/hooks/stillgreen.json");
    }

    Tool shell(const std::string& line) const {
        return {ofAgent("Bash", "Bash", "run_shell_command", "bash"), {{"command", line}}};
    }

    Tool reading(const std::string& file) const {
        if (name == "codex")
            return shell("nl -ba " + shellWord(file) + " | sed -n '1,200p'");
        return {ofAgent("Read", "", "read_file", "view"), {{pathKey(), box.path(file)}}};
    }

    Tool editing(const std::string& file) const {
        if (name == "codex")
            return {"apply_patch", {{"command", patchOf(file, "a", "b")}}};
        return {ofAgent("Edit", "", "replace", "edit"), {{pathKey(), box.path(file)}}};
    }

    static std::string patchOf(std::string_view file, std::string_view before, std::string_view after) {
        return fmt::format("*** Begin Patch\n*** Update File: {}\n@@\n-{}\n+{}\n*** End Patch\n", file,
                           before, after);
    }

    /// What the model is shown if the call is blocked, and otherwise nothing.
    std::string begin(const Tool& tool) const {
        return fire(ofAgent("PreToolUse", "PreToolUse", "BeforeTool", "preToolUse"), tool, Json::object());
    }

    /// `more` is added to the hook's input. Returns whatever the hook said.
    std::string end(const Tool& tool, const Json& more = Json::object()) const {
        Json members{{name == "copilot" ? "toolResult" : "tool_response", {{"resultType", "success"}}}};
        members.update(more);
        return fire(ofAgent("PostToolUse", "PostToolUse", "AfterTool", "postToolUse"), tool, members);
    }

    /// Uses the tool, whose work is the script `effect`, unless it is blocked.
    std::string use(const Tool& tool, const std::string& effect = {}) const {
        if (std::string reason = begin(tool); !reason.empty())
            return reason;
        if (!effect.empty())
            box.shell(effect);
        return end(tool);
    }

    std::string read(const std::string& file) const { return use(reading(file)); }
    std::string run(const std::string& line) const { return use(shell(line), line); }
    std::string edit(const std::string& file, const std::string& text = "mine") const {
        return use(editing(file), fmt::format("echo {} > {}", text, shellWord(file)));
    }
    /// Runs a command that is known to no one, and changes nothing.
    std::string act() const { return use(shell("make build")); }

    std::string fire(const std::string& event, const Tool& tool, const Json& more) const {
        const std::string arguments = json::compact(tool.arguments);
        Json input{{"cwd", box.path()}};
        if (name == "copilot")
            input.update(
                {{"sessionId", session}, {"timestamp", 1}, {"toolName", tool.name}, {"toolArgs", arguments}});
        else
            input.update({{"session_id", session},
                          {"transcript_path", box.path("transcript")},
                          {"hook_event_name", event},
                          {"tool_name", tool.name},
                          {"tool_input", tool.arguments}});
        if (isOneOf(name, "claude codex"))
            input["tool_use_id"] = std::to_string(std::hash<std::string>()(arguments));
        if (!subagent.empty())
            input["agent_id"] = subagent;
        input.update(more);
        return fire(event, tool.name, json::compact(input));
    }

    std::string fire(const std::string& event, const std::string& tool, const std::string& input) const {
        box.write(".input", input);
        const Json entries = Json::parse(box.read(settings())).at("hooks").value(event, Json::array());
        for (const Json& entry : entries) {
            if (!std::regex_match(tool, std::regex(entry.value("matcher", ".*"))))
                continue;
            const std::string command = name == "copilot" ? entry["bash"] : entry["hooks"][0]["command"];
            if (std::string reason = reasonIn(box.shell(fmt::format("({}) < .input", command)));
                !reason.empty())
                return reason;
        }
        return {};
    }

private:
    std::string ofAgent(const char* claude, const char* codex, const char* gemini,
                        const char* copilot) const {
        const std::map<std::string, const char*> all{
            {"claude", claude}, {"codex", codex}, {"gemini", gemini}, {"copilot", copilot}};
        return all.at(name);
    }

    std::string pathKey() const { return name == "copilot" ? "path" : "file_path"; }

    /// Copilot reads only stdout. Gemini reads stderr only if stdout is empty.
    std::string reasonIn(const Finished& hook) const {
        if (hook.status == 0)
            return hook.out;
        if (name == "copilot")
            return hook.out.empty() ? "Denied"
                                    : Json::parse(hook.out).value("permissionDecisionReason", "Denied");
        return hook.status == 2 && (name != "gemini" || hook.out.empty()) ? hook.err : "";
    }
};

} // namespace stillgreen
