#pragma once

#include "app/operation/operation.h"

namespace stillgreen::cli {

/// The operations that are commands, each with only the parameters that the command line takes.
[[nodiscard]] std::span<const Operation> commands();

/// These work before or after the name of any command.
[[nodiscard]] std::span<const Parameter> globalOptions();

} // namespace stillgreen::cli
