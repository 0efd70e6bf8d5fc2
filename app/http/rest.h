#pragma once

#include "app/http/exchange.h"
#include "app/workspace/operations/service.h"

namespace stillgreen::web {

/// Performs the operation whose route this is.
[[nodiscard]] Reply answerRest(const Request& request, Service& service);

[[nodiscard]] Reply notAllowed(const Request& request, std::string methods);

} // namespace stillgreen::web
