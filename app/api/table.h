#pragma once

#include "app/api/backend.h"
#include "core/json/reader.h"

namespace stillgreen {

/// Every feature's operations, in the order in which help lists them.
[[nodiscard]] std::span<const Operation> operations();

/// Those that servers offer, each with only the parameters that JSON gives. Those that write come last.
[[nodiscard]] std::span<const Operation> servedOperations();

/// Checks the arguments, and that the backend allows it. Every tool's result says when it was given
/// (`asOf`), and until when time alone will not change it (`holdsUntil`). `via` is as in Call.
[[nodiscard]] Result<Json> perform(const Operation& operation, Backend& backend, const json::Value& arguments,
                                   std::string_view via);

} // namespace stillgreen
