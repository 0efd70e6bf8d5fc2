#pragma once

#include <string>

namespace stillgreen::hook {

/// The folder that Codex's model gave for the command `callId`. Codex does not tell its hooks, but has
/// written the call to its transcript by then. Empty if no folder was given, or the call is not near the
/// transcript's end.
[[nodiscard]] std::string workdirInTranscript(const std::string& transcript, const std::string& callId);

} // namespace stillgreen::hook
