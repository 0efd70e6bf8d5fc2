#pragma once

#include "app/cli/commands.h"

namespace stillgreen::cli {

struct Selection {
    const Operation* command = nullptr; ///< Null if the arguments name none, or only a group.
    std::string group;
};

/// Finds the command's name among `arguments`, and removes it from them.
[[nodiscard]] Result<Selection> selectCommand(std::vector<std::string>& arguments);

[[nodiscard]] Result<Request> parseRequest(const Operation& command, std::vector<std::string> arguments);

} // namespace stillgreen::cli
