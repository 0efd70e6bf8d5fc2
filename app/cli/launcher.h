#pragma once

#include "app/operation/request.h"

namespace stillgreen::cli {

/// Replaces this process with stillgreen-console, a program of its own so that this one needs no
/// Qt. It gets the options that it shares with the command, then `arguments`. Returns only if that cannot be
/// done.
[[nodiscard]] Problem becomeConsole(const Options& options, std::vector<std::string> arguments);

} // namespace stillgreen::cli
