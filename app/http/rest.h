#pragma once

#include "app/api/service.h"
#include "app/http/exchange.h"

namespace stillgreen::web {

/// Performs the operation whose route this is.
[[nodiscard]] Reply answerRest(const Request& request, Service& service);

[[nodiscard]] Reply notAllowed(const Request& request, std::string methods);

} // namespace stillgreen::web
