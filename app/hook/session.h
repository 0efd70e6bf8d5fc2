#pragma once

#include "app/hook/tool_call.h"

namespace stillgreen::hook {

/// Records which versions of files the agent's session has read or written in this call. Before an edit or a
/// command, returns the files that somebody else has changed since the session last saw them.
///
/// A session is a file in the user's state folder, and is forgotten after 30 days without a change. Any
/// number of processes may call this at once.
[[nodiscard]] Result<std::vector<std::string>> follow(const ToolCall& call);

} // namespace stillgreen::hook
