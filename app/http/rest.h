#pragma once

#include "app/api/table.h"
#include "app/http/exchange.h"

namespace stillgreen::web {

/// Performs the operation whose route this is.
[[nodiscard]] Reply answerRest(const Request& request, Backend& backend,
                               std::span<const Operation> offered = servedOperations(), bool mayWrite = true);

[[nodiscard]] Reply notAllowed(const Request& request, std::string methods);

} // namespace stillgreen::web
