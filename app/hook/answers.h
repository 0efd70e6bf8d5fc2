#pragma once

#include "app/hook/tracking.h"

/// What the hook tells an agent. Each block says how to get out of it.
namespace stillgreen::hook {

/// The one status that blocks in every agent. All but Copilot show their model what is on standard error.
inline constexpr int exitBlocksAgent = 2;

/// The JSON from which Copilot takes a denial and its reason.
[[nodiscard]] std::string denialFor(std::string_view reason);

/// One line for each file, such as "/app/rates.py has changed".
[[nodiscard]] std::vector<std::string> causesOf(const Objection& objection);

[[nodiscard]] std::string messageFor(const Objection& objection, const std::string& session);

} // namespace stillgreen::hook
