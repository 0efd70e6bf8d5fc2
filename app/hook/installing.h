#pragma once

#include "core/base/result.h"

#include <chrono>
#include <optional>

namespace stillgreen::hook {

enum class Agent { Claude, Codex, Gemini, Copilot };

constexpr auto namesOf(Agent /*tag*/) {
    return nameList("claude", "codex", "gemini", "copilot");
}

/// The hook's timeout in an agent's settings. When it expires, the agent lets the tool call through.
inline constexpr std::chrono::seconds agentsTimeout{30};

/// Whether the settings of the project in `folder`, or the user's, run another hook after an edit. Such a
/// hook is often a formatter.
[[nodiscard]] bool hasOtherHookAfterEdits(const std::string& folder);

/// A change to an agent's settings that adds the hook, or takes it out.
struct SettingsEdit {
    std::string file;
    std::optional<std::string> before; ///< The file's bytes. Empty if the file does not exist.
    std::optional<std::string> after;

    /// Plans to add the hook to the current project's settings, or with `forUser` to the user's own.
    /// `program` and `flags` are quoted for a shell. An existing Stillgreen hook is replaced.
    [[nodiscard]] static Result<SettingsEdit>
    installing(Agent agent, bool forUser, const std::string& program, const std::string& flags);
    /// Plans to remove the hook. If nothing else has changed since it was installed, the file is restored
    /// byte for byte.
    [[nodiscard]] static Result<SettingsEdit> undoing(Agent agent, bool forUser);

    /// Writes `after`, or removes the file if that is empty. Fails if the file no longer equals `before`.
    [[nodiscard]] Result<void> apply() const;
};

} // namespace stillgreen::hook
