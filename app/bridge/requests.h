#pragma once

#include "app/decisions/operations.h"

namespace stillgreen::bridge {

/// The request that a message's `command` and `values` stand for. Throws a Refusal.
[[nodiscard]] Request requestIn(const json::Value& message);

/// The options of the request's probes and checks, or null if its operation has none.
[[nodiscard]] CheckOptions* checkOptionsIn(Request& request);

} // namespace stillgreen::bridge
