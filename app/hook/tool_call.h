#pragma once

#include "app/hook/effects.h"
#include "core/base/result.h"
#include "core/time/instant.h"

namespace stillgreen::hook {

/// The hook stops a coding agent from acting on stale knowledge. The agent runs it before and after each tool
/// call. command_line.h parses a shell command, effects.h says what a call does to files, session.h stores
/// what the agent has seen, and tracking.h decides whose change a change was and what it blocks. rules.h says
/// which premises a command requires, and installing.h adds the hook to the agent's settings.
///
/// A ToolCall is the hook's input, in one form for all agents.
struct ToolCall {
    enum class Stage {
        Other,
        Before,
        Succeeded,
        Failed,
        Refused,    ///< The tool never ran.
        BatchEnded, ///< Claude Code has run all the calls of one reply, and their hooks.
    };
    enum class Kind {
        Other,
        Read,
        Edit,
        Command,
        Mcp,
        Delegation, ///< Copilot starts a subagent, whose calls will come as those of a new session.
    };

    Stage stage = Stage::Other;
    Kind kind = Kind::Other;
    std::string session;
    std::string subagent; ///< Empty for the main agent.
    std::string folder;   ///< The agent's working directory.
    std::string tool;
    std::string id;                    ///< The same before and after the call.
    std::string signature;             ///< The same for a call that is tried again.
    CommandLine command;               ///< Empty unless the kind is Command.
    Effects effects;                   ///< At the end of a batch, those of all its edits.
    std::optional<Duration> duration;  ///< How long the tool ran, without the wait for the user's permission.
    std::optional<std::string> output; ///< What a command printed, if the agent says.

    /// Parses the JSON sent by Claude Code, Codex, Gemini CLI or Copilot.
    [[nodiscard]] static Result<ToolCall> from(const std::string& input);
};

/// How the agent expects the hook to answer. This much can be told even of input that is no valid ToolCall.
struct Protocol {
    bool canBlock = true;   ///< False after a tool has run, when a block would only hide its result.
    bool readsJson = false; ///< The agent may be Copilot, whose model is shown a reason only from stdout.

    [[nodiscard]] static Protocol of(const std::string& input);
};

} // namespace stillgreen::hook
