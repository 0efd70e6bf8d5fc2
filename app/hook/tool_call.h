#pragma once

#include "core/base/result.h"

#include <vector>

namespace stillgreen::hook {

/// The hook stops a coding agent from acting on stale knowledge. The agent runs it before and after each tool
/// call. session.h tracks which files the agent has read, rules.h says which premises a command requires, and
/// installing.h adds the hook to the agent's settings.
///
/// A ToolCall is the hook's input, in one form for all agents.
struct ToolCall {
    enum class Stage { Other, Before, Succeeded, Failed };
    enum class Kind { Other, Read, Edit, Command };

    Stage stage = Stage::Other;
    Kind kind = Kind::Other;
    std::string session;
    std::string tool;
    std::vector<std::string> files; ///< Absolute paths of the files that the tool reads or edits.
    std::string command;            ///< A shell tool's command line, even if it only reads.

    /// Parses the JSON sent by Claude Code, Codex, Gemini CLI or Copilot.
    [[nodiscard]] static Result<ToolCall> from(const std::string& input);
};

} // namespace stillgreen::hook
