#pragma once

#include "core/base/result.h"

#include <vector>

namespace stillgreen::hook {

/// What a coding agent tells its hook, in the terms that all of them share.
struct ToolCall {
    enum class Stage { Other, Before, Succeeded, Failed };
    enum class Kind { Other, Read, Edit, Command };

    Stage stage = Stage::Other;
    Kind kind = Kind::Other;
    std::string session;
    std::string tool;
    std::vector<std::string> files; ///< Absolute paths of those that it reads or edits.
    std::string command;            ///< Of a shell's tool, even if it only reads.

    /// From the input of Claude Code, Codex, Gemini CLI or Copilot.
    [[nodiscard]] static Result<ToolCall> from(const std::string& input);
};

} // namespace stillgreen::hook
