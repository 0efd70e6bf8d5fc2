#pragma once

#include "core/json/writer.h"

namespace stillgreen::mcp {

/// Cuts a result down to what a model can read. Lists keep their first items, which are the worst or
/// the best; `omitted` then says, by JSON pointer, how many items or bytes each place lost.
[[nodiscard]] Json bounded(Json result);

} // namespace stillgreen::mcp
