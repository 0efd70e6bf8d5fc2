#pragma once

#include "app/api/table.h"
#include "app/http/exchange.h"
#include "app/http/identity.h"

namespace stillgreen::web {

/// The caller that an identity stands for.
[[nodiscard]] Caller callerOf(const Identity& identity, const Backend& backend);

/// Answers a request below /v1: an operation's route, or one of the two that a ServerClient uses.
[[nodiscard]] Reply answerRest(const Request& request, Backend& backend, const Caller& caller,
                               std::span<const Operation> offered = servedOperations());

[[nodiscard]] Reply noSuchRoute();
[[nodiscard]] Reply notAllowed(const Request& request, std::string methods);

} // namespace stillgreen::web
