#pragma once

#include "core/base/shell_syntax.h"

namespace stillgreen::crontabs {

using sh::anyPipeline;
using sh::baseNameOf;
using sh::CommandList;
using sh::isAssignment;
using sh::parseShell;
using sh::Pipeline;
using sh::Redirection;
using sh::ShellCommand;
using sh::valueOf;

/// Whether the line has a construct to which bash and dash give different meanings.
[[nodiscard]] bool dependsOnShell(const CommandList& list);

} // namespace stillgreen::crontabs
