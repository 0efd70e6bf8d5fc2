#pragma once

#include "app/cli/command.h"

namespace stillgreen::cli {

/// The commands of one group, or all of them if `group` is empty.
[[nodiscard]] Page overviewHelp(std::string_view group);

[[nodiscard]] Page commandHelp(const Command& command);

} // namespace stillgreen::cli
