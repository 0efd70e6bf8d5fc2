#pragma once

#include "app/operation/call.h"

namespace stillgreen::cli {

/// Replaces this process with stillgreen-console, a program of its own so that this one needs no
/// Qt. It gets the call's global options, then `arguments`. Returns only if that cannot be done.
[[nodiscard]] Problem becomeConsole(const Call& call, std::vector<std::string> arguments);

} // namespace stillgreen::cli
