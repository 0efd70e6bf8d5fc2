#pragma once

#include "app/operation/terminal.h"

namespace stillgreen::cli {

/// Whether `name` is a demo that is told in commands, and not a sample.
[[nodiscard]] bool isStory(std::string_view name);

/// Runs the story's commands for real, with a ledger and a key in a temporary folder.
[[nodiscard]] Result<int> tellStory(std::string_view name, Terminal& terminal);

} // namespace stillgreen::cli
