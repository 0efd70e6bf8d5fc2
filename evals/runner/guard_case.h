#pragma once

#include "core/json/writer.h"

namespace stillgreen::evals {

/// Plays a case of the `guard` operation with the real command, real files, Git, HTTP and PostgreSQL,
/// and returns what came of it. docs/evals.md has the format. Throws if the case cannot be set up.
[[nodiscard]] Json playGuardCase(const Json& each);

} // namespace stillgreen::evals
