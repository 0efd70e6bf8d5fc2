#pragma once

#include "app/api/backend.h"
#include "core/json/reader.h"

/// The table of every feature's operations, and what the servers need to offer them.
namespace stillgreen {

/// Every operation, in the order in which help lists them.
[[nodiscard]] std::span<const Operation> operations();

/// The operations that have a route, each with only the parameters that JSON gives. Those that write come
/// last.
[[nodiscard]] std::span<const Operation> servedOperations();

/// Runs an operation for a tool or a route, and gives its JSON. Every tool's result says when it was given
/// (`asOf`), and until when time alone will not change it (`holdsUntil`).
[[nodiscard]] Result<Json> answerAsJson(const Operation& operation, const json::Value& arguments,
                                        Backend& backend, const Caller& caller);

} // namespace stillgreen
