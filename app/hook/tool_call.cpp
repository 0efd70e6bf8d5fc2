#include "app/hook/tool_call.h"

#include "app/config/config_entry.h"
#include "app/config/config_file.h"
#include "app/hook/codex_transcript.h"
#include "app/hook/file_search.h"
#include "app/hook/mended_json.h"
#include "core/base/checksum.h"
#include "core/json/reader.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>

namespace stillgreen::hook {
namespace {

using json::Value;
using Stage = ToolCall::Stage;

/// The text of a member that the hook can do without. Empty if the member is anything but usable text.
std::string optionalText(const Value& object, std::string_view key) {
    if (!object.has(key))
        return {};
    return catching([&] { return std::string(object.textAt(key)); }).value_or("");
}

bool isSet(const Value& object, std::string_view key) {
    return object.has(key) && !object.at(key).is(json::Kind::Null) && object.at(key).json() != "false";
}

std::optional<Value> resultIn(const Value& input) {
    for (const std::string_view key : {"tool_response", "tool_result", "toolResult"})
        if (input.has(key))
            return input.at(key);
    return std::nullopt;
}

std::string eventOf(const Value& input) {
    // Copilot's own format names no event, so a call that has a result or an error has ended.
    if (!input.has("toolName") || input.has("hook_event_name"))
        return asciiLower(input.at("hook_event_name").text());
    return input.has("toolResult") || input.has("error") ? "posttooluse" : "pretooluse";
}

Stage stageOf(const Value& input) {
    const std::string event = eventOf(input);
    if (isOneOf(event, "pretooluse beforetool"))
        return Stage::Before;
    if (event == "posttoolbatch")
        return Stage::BatchEnded;
    if (!isOneOf(event, "posttooluse aftertool posttoolusefailure"))
        return Stage::Other;
    if (event == "posttoolusefailure" || isSet(input, "error"))
        return Stage::Failed;
    const std::optional<Value> result = resultIn(input);
    if (!result)
        return Stage::Succeeded;
    const std::string type = optionalText(*result, "resultType") + optionalText(*result, "result_type");
    if (isOneOf(type, "denied rejected"))
        return Stage::Refused;
    return isSet(*result, "error") || type == "failure" ? Stage::Failed : Stage::Succeeded;
}

std::vector<std::string> textsAt(const Value& arguments, std::initializer_list<std::string_view> keys) {
    std::vector<std::string> texts;
    for (const std::string_view key : keys)
        if (isSet(arguments, key) && arguments.at(key).json() != "\"\"")
            std::ranges::move(readTexts(arguments.at(key)), std::back_inserter(texts));
    return texts;
}

/// Gemini drops the `@` with which a user mentions a file, unless a file has that name.
std::vector<std::string> pathsIn(const Value& arguments, const std::string& folder) {
    std::vector<std::string> paths =
        textsAt(arguments, {"file_path", "notebook_path", "absolute_path", "path"});
    for (std::string& path : paths) {
        path = withHome(path);
        if (path.starts_with('@') && stampOf(pathFrom(folder, path.substr(0, path.find('/')))).empty())
            path.erase(0, path.find_first_not_of("@/"));
    }
    return paths;
}

/// The files of Gemini's `read_many_files`. Its result has a line `--- PATH ---` before each.
std::vector<std::string> manyFilesIn(const Value& arguments, const std::optional<Value>& result,
                                     const std::string& folder) {
    std::vector<std::string> files;
    if (result && result->has("llmContent") && result->at("llmContent").is(json::Kind::Array))
        result->at("llmContent").forEachItem([&](const Value& part) {
            const std::string text = catching([&] { return part.string(); }).value_or("");
            if (const std::size_t end = text.find(" ---\n");
                text.starts_with("--- ") && end != std::string::npos)
                files.push_back(text.substr(4, end - 4));
        });
    if (!files.empty())
        return files;
    std::vector<std::string> globs;
    for (const std::string& each : textsAt(arguments, {"paths", "include"})) {
        std::error_code error;
        const auto type = std::filesystem::status(pathFrom(folder, each), error).type();
        if (type == std::filesystem::file_type::directory)
            globs.push_back(each + "/**/*");
        else if (type != std::filesystem::file_type::regular &&
                 each.find_first_of("*?[{") != std::string::npos)
            globs.push_back(each);
        else
            files.push_back(each);
    }
    if (!globs.empty())
        std::ranges::move(filesMatching(folder, globs, textsAt(arguments, {"exclude"})),
                          std::back_inserter(files));
    return files;
}

std::string commandIn(const Value& arguments) {
    if (arguments.is(json::Kind::String))
        return std::string(arguments.textOrEmpty());
    const std::optional<Value> command = arguments.find(arguments.has("input") ? "input" : "command");
    if (!command || !command->is(json::Kind::Array))
        return command ? std::string(command->textOrEmpty()) : "";
    const auto quoted = [](const Value& word) { return shellWord(word.textOrEmpty()); };
    return fmt::to_string(fmt::join(command->list(quoted), " "));
}

std::optional<std::string> outputIn(const std::optional<Value>& result) {
    if (result && result->is(json::Kind::String))
        return catching([&] { return result->string(); }).value_or("");
    for (const std::string_view key : {"stdout", "llmContent", "textResultForLlm", "text_result_for_llm"})
        if (result && result->has(key))
            return optionalText(*result, key);
    return std::nullopt;
}

void readCommand(const Value& input, const Value& arguments, ToolCall& call) {
    const std::optional<Value> result = resultIn(input);
    std::string folder = pathFrom(call.folder, workdirInTranscript(optionalText(input, "transcript_path"),
                                                                   optionalText(input, "tool_use_id")));
    for (const std::string_view key : {"dir_path", "directory", "workdir"})
        folder = pathFrom(folder, optionalText(arguments, key));
    call.command = CommandLine::parse(commandIn(arguments), folder);
    call.effects = Effects::of(call.command);
    call.output = outputIn(result);
    call.effects.goesOn = call.effects.goesOn || call.tool == "Monitor" ||
                          isSet(arguments, "run_in_background") || isSet(arguments, "is_background") ||
                          isSet(arguments, "detach") || optionalText(arguments, "mode") == "async" ||
                          (result && isSet(*result, "backgroundTaskId"));
    // Leaving a worktree may remove it. That is the agent's own work, and is never blocked.
    if (call.tool == "ExitWorktree")
        call.effects.writesAnywhere = true;
}

/// Under Claude's settings, Copilot calls a patch `Edit`, so any editing tool may carry one.
void readEdit(const Value& arguments, ToolCall& call) {
    call.effects.acts = true;
    if (arguments.is(json::Kind::String))
        return call.effects.addPatch(call.folder, arguments.textOrEmpty());
    for (const std::string& path : pathsIn(arguments, call.folder))
        call.effects.addEdit(call.folder, path);
    for (const std::string& patch : textsAt(arguments, {"command", "input", "patch"}))
        call.effects.addPatch(call.folder, patch);
}

/// An MCP server's tool is never blocked. A change during it to a file that it names is the agent's own.
void readMcpArguments(const Value& value, ToolCall& call) {
    constexpr std::size_t longestPath = 4096;
    if (value.is(json::Kind::Object))
        value.forEachMember([&](std::string_view, const Value& member) { readMcpArguments(member, call); });
    else if (value.is(json::Kind::Array))
        value.forEachItem([&](const Value& item) { readMcpArguments(item, call); });
    else if (const Result<std::string> text = catching([&] { return value.string(); });
             text && text->size() < longestPath)
        if (std::error_code error; std::filesystem::is_regular_file(pathFrom(call.folder, *text), error))
            call.effects.written.push_back({pathFrom(call.folder, *text)});
}

ToolCall::Kind kindOf(const std::string& tool, const Value& arguments) {
    using Kind = ToolCall::Kind;
    if (isOneOf(tool,
                "bash powershell monitor run_shell_command shell write_bash write_powershell exitworktree"))
        return Kind::Command;
    if (isOneOf(tool, "read read_file read_many_files view"))
        return Kind::Read;
    if (isOneOf(tool,
                "edit multiedit notebookedit write write_file replace create str_replace_editor apply_patch"))
        return optionalText(arguments, "command") == "view" ? Kind::Read : Kind::Edit;
    return tool.starts_with("mcp_") ? Kind::Mcp : Kind::Other;
}

void readArguments(const Value& input, const Value& arguments, ToolCall& call) {
    call.kind = kindOf(asciiLower(call.tool), arguments);
    // Claude Code has tools of these names too, but never gives the time.
    if (isOneOf(call.tool, "task Task Agent") && input.has("timestamp"))
        call.kind = ToolCall::Kind::Delegation;
    switch (call.kind) {
    case ToolCall::Kind::Command: return readCommand(input, arguments, call);
    case ToolCall::Kind::Edit: return readEdit(arguments, call);
    case ToolCall::Kind::Mcp: return readMcpArguments(arguments, call);
    case ToolCall::Kind::Read:
        for (const std::string& path : call.tool == "read_many_files"
                                           ? manyFilesIn(arguments, resultIn(input), call.folder)
                                           : pathsIn(arguments, call.folder))
            call.effects.reads.push_back({{pathFrom(call.folder, path)}});
        return;
    case ToolCall::Kind::Delegation:
        call.effects.goesOn = optionalText(arguments, "mode") == "background";
        return;
    case ToolCall::Kind::Other: return;
    }
}

/// Leaves out the new text of an edit, which an agent may write anew when it tries again.
std::string signatureOfCall(const ToolCall& call, const Value& arguments) {
    std::string text = call.command.text;
    if (call.kind == ToolCall::Kind::Edit)
        for (const FileName& file : call.effects.written)
            text += file.path + '\n';
    else if (call.kind != ToolCall::Kind::Command)
        text = arguments.json();
    return fmt::format("{:x}", checksumOf(text));
}

ToolCall callIn(const Value& input) {
    ToolCall call{stageOf(input)};
    if (call.stage == Stage::Other)
        return call;
    call.folder = pathFrom(realPath("."), std::string(input.textAt("cwd")));
    call.session = optionalText(input, input.has("sessionId") ? "sessionId" : "session_id");
    // Older versions of Copilot name no session, so all of those in one folder are taken for one.
    if (call.session.empty())
        call.session = call.folder;
    call.subagent = optionalText(input, input.has("agentId") ? "agentId" : "agent_id");
    if (call.stage == Stage::BatchEnded) {
        input.at("tool_calls").forEachItem([&](const Value& each) {
            if (const Value arguments = each.at("tool_input");
                kindOf(asciiLower(each.textAt("tool_name")), arguments) == ToolCall::Kind::Edit)
                std::ignore = catching([&] { readEdit(arguments, call); });
        });
        return call;
    }

    const bool isCopilot = input.has("toolName");
    call.tool = input.at(isCopilot ? "toolName" : "tool_name").string();
    const Value given = input.at(isCopilot ? "toolArgs" : "tool_input");
    json::Document inner;
    const bool isJsonInText = given.is(json::Kind::String) && trimmed(given.textOrEmpty()).starts_with('{') &&
                              inner.parse(mendedJson(given.textOrEmpty()));
    const Value arguments = isJsonInText ? inner.root() : given;
    readArguments(input, arguments, call);
    call.signature = signatureOfCall(call, arguments);
    call.id = input.has("tool_use_id") ? optionalText(input, "tool_use_id") : call.signature;
    if (input.has("duration_ms") && input.at("duration_ms").is(json::Kind::Number))
        call.duration = Duration(std::llround(std::clamp(input.at("duration_ms").number(), 0.0, 1e12)));
    return call;
}

template <class Decode>
auto decodeInput(const std::string& input, Decode decode)
    -> Result<std::invoke_result_t<Decode, const Value&>> {
    json::Document document("the agent's input");
    TRY(document.parse(mendedJson(input)));
    return catching([&] { return decode(document.root()); });
}

} // namespace

Result<ToolCall> ToolCall::from(const std::string& input) {
    return decodeInput(input, callIn);
}

Protocol Protocol::of(const std::string& input) {
    const auto protocolIn = [](const Value& root) {
        const std::string event = eventOf(root);
        // Claude Code and Codex always name their transcript, and never give the time. Gemini would let the
        // call through if it found this JSON on stdout.
        const bool mayBeCopilot = !root.has("transcript_path") || root.has("timestamp");
        return Protocol{isOneOf(event, "pretooluse beforetool"), event == "pretooluse" && mayBeCopilot};
    };
    return decodeInput(input, protocolIn).value_or(Protocol{.readsJson = contains(input, "\"toolName\"")});
}

} // namespace stillgreen::hook
