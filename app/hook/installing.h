#pragma once

#include "core/base/result.h"

#include <chrono>
#include <optional>

namespace stillgreen::hook {

enum class Agent { Claude, Codex, Gemini, Copilot };

constexpr auto namesOf(Agent /*tag*/) {
    return nameList("claude", "codex", "gemini", "copilot");
}

/// The time that an agent is told to allow the hook. It lets the call through after that.
inline constexpr std::chrono::seconds agentsTimeout{30};

/// A change to an agent's settings that adds the hook, or takes it out.
struct SettingsEdit {
    std::string file;
    std::optional<std::string> before; ///< Its bytes, or nothing if there is no file.
    std::optional<std::string> after;

    /// In the project of the working folder, or with `forUser` in the user's own settings. `command` runs
    /// the hook. Any hook of ours that is there already is replaced.
    [[nodiscard]] static Result<SettingsEdit> installing(Agent agent, bool forUser,
                                                         const std::string& command);
    /// If nothing else has changed since the hook was installed, it gives back the very bytes.
    [[nodiscard]] static Result<SettingsEdit> undoing(Agent agent, bool forUser);

    /// It is refused if the file has changed meanwhile.
    [[nodiscard]] Result<void> apply() const;
};

} // namespace stillgreen::hook
