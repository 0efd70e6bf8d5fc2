#include "app/hook/tool_call.h"

#include "core/base/shell_words.h"
#include "core/json/reader.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stillgreen::hook {
namespace {

using json::Value;

ToolCall::Stage stageOf(const Value& input) {
    using Stage = ToolCall::Stage;
    // Copilot's own format names no event, so a call that has a result or an error has ended.
    std::string event = "pretooluse";
    if (!input.has("toolName") || input.has("hook_event_name"))
        event = asciiLower(input.at("hook_event_name").text());
    else if (input.has("toolResult") || input.has("error"))
        event = "posttooluse";
    if (isOneOf(event, "pretooluse beforetool"))
        return Stage::Before;
    if (!isOneOf(event, "posttooluse aftertool posttoolusefailure"))
        return Stage::Other;
    const auto saysFailed = [&](std::string_view key) {
        const std::optional<Value> result = input.find(key);
        if (!result || !result->is(json::Kind::Object))
            return false;
        const bool hasError = result->has("error") && !result->at("error").is(json::Kind::Null);
        return hasError || isOneOf(result->textAt("resultType"), "failure denied rejected") ||
               isOneOf(result->textAt("result_type"), "failure denied rejected");
    };
    if (event == "posttoolusefailure" || input.has("error"))
        return Stage::Failed;
    if (saysFailed("tool_response") || saysFailed("tool_result") || saysFailed("toolResult"))
        return Stage::Failed;
    return Stage::Succeeded;
}

std::vector<std::string> filesOfPatch(std::string_view patch) {
    std::vector<std::string> files;
    for (const std::string_view line : split(patch, "\n"))
        for (const std::string_view mark :
             {"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "})
            if (line.starts_with(mark))
                files.emplace_back(trimmed(line.substr(mark.size())));
    return files;
}

/// Returns the files that `command` prints, or none unless printing them is all that it can do. Codex has no
/// other way to read, so such a command has to get through, or nothing could clear a block.
std::vector<std::string> filesPrintedBy(std::string_view command) {
    const std::vector<std::string_view> parts = shellWords(command);
    if (parts.size() < 2 || command.find_first_of(";&|()<>$`\\\n*?#") != std::string_view::npos)
        return {};
    const std::string script = parts.size() > 3 ? unquoted(parts[2]) : "";
    const bool onlyPrints =
        script.ends_with('p') && script.find_first_not_of("0123456789,p") == std::string::npos;
    const bool isSedRange = parts[0] == "sed" && parts[1] == "-n" && onlyPrints;
    if (!isSedRange && !isOneOf(parts[0], "cat head nl tail"))
        return {};
    std::vector<std::string> files;
    for (const std::string_view part : std::span(parts).subspan(isSedRange ? 3 : 1)) {
        std::string word = unquoted(part);
        // A flag after the script could have sed write.
        if (isSedRange && word.starts_with('-'))
            return {};
        if (!word.starts_with('-'))
            files.push_back(std::move(word));
    }
    return files;
}

std::vector<std::string> filesNamedIn(const Value& arguments) {
    std::vector<std::string> files;
    for (const std::string_view key :
         {"file_path", "notebook_path", "absolute_path", "path", "paths", "include"})
        if (const std::optional<Value> given = arguments.find(key); given && given->is(json::Kind::Array))
            std::ranges::move(given->list(&Value::string), std::back_inserter(files));
        else if (given && !given->is(json::Kind::Null))
            files.push_back(given->string());
    return files;
}

void readArguments(const Value& arguments, ToolCall& call) {
    using Kind = ToolCall::Kind;
    const std::string tool = asciiLower(call.tool);
    if (tool == "apply_patch") {
        call.kind = Kind::Edit;
        if (arguments.is(json::Kind::String))
            call.files = filesOfPatch(arguments.text());
        else
            for (const std::string_view key : {"command", "input", "patch"})
                std::ranges::move(filesOfPatch(arguments.textAt(key)), std::back_inserter(call.files));
    } else if (isOneOf(tool, "bash powershell run_shell_command shell")) {
        const Value command = arguments.at("command");
        if (command.is(json::Kind::Array))
            call.command = fmt::to_string(fmt::join(command.list(&Value::string), " "));
        else
            call.command = command.textOrEmpty();
        call.files = filesPrintedBy(trimmed(call.command));
        call.kind = call.files.empty() ? Kind::Command : Kind::Read;
    } else if (isOneOf(tool, "read read_file read_many_files view") ||
               (tool == "str_replace_editor" && arguments.textAt("command") == "view")) {
        call.kind = Kind::Read;
        call.files = filesNamedIn(arguments);
    } else if (isOneOf(tool,
                       "edit multiedit notebookedit write write_file replace create str_replace_editor")) {
        call.kind = Kind::Edit;
        call.files = filesNamedIn(arguments);
    }
}

ToolCall callIn(const Value& input) {
    ToolCall call{stageOf(input)};
    if (call.stage == ToolCall::Stage::Other)
        return call;
    std::filesystem::path folder = realPath(".");
    if (const std::optional<std::string> given = input.maybe("cwd", &Value::string))
        folder /= *given;
    // Older versions of Copilot name no session, so all of those in one folder are taken for one.
    call.session =
        input.maybe(input.has("sessionId") ? "sessionId" : "session_id", &Value::string).value_or(folder);
    const bool isCopilot = input.has("toolName");
    call.tool = input.at(isCopilot ? "toolName" : "tool_name").string();
    const Value arguments = input.at(isCopilot ? "toolArgs" : "tool_input");
    json::Document inner;
    const bool isJsonInText = arguments.is(json::Kind::String) && inner.parsePart(arguments.textOrEmpty());
    readArguments(isJsonInText ? inner.root() : arguments, call);
    for (std::string& file : call.files)
        file = (folder / file).lexically_normal();
    return call;
}

} // namespace

Result<ToolCall> ToolCall::from(const std::string& input) {
    json::Document document("the agent's input");
    TRY(document.parse(input));
    return catching([&] { return callIn(document.root()); });
}

} // namespace stillgreen::hook
