#pragma once

#include <string>
#include <vector>

namespace stillgreen::cli {

/// Runs the command that `arguments` name, shows its result or problem, and returns the exit status.
[[nodiscard]] int dispatch(std::vector<std::string> arguments);

} // namespace stillgreen::cli
