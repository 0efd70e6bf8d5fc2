#pragma once

#include "app/cli/command.h"

namespace stillgreen::cli {

struct Selection {
    const Command* command = nullptr; ///< Null if the arguments name none, or only a group.
    std::string group;
};

/// Finds the command's name among `arguments`, and removes it from them.
[[nodiscard]] Result<Selection> selectCommand(std::vector<std::string>& arguments);

[[nodiscard]] Result<Call> parseCall(const Command& command, std::vector<std::string> arguments);

} // namespace stillgreen::cli
