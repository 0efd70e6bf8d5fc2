#pragma once

#include "app/mcp/server.h"

namespace stillgreen::mcp {

/// Serves the messages of `input` until it ends and each has been answered. They are answered in order, but a
/// ping and a cancellation never wait behind a call.
[[nodiscard]] Result<void> serve(Server& server, int input, int output);

} // namespace stillgreen::mcp
