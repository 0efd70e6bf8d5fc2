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

/// A report's JSON as a tool or a route gives it, cut to the request's limit. Every tool's result says when
/// it was given (`asOf`), and until when time alone will not change it (`holdsUntil`).
[[nodiscard]] Result<Json> jsonAnswerOf(const Report& report, const Request& request);

/// Runs an operation for a tool or a route, and gives its `jsonAnswerOf`.
[[nodiscard]] Result<Json> answerAsJson(const Operation& operation, const json::Value& arguments,
                                        Backend& backend, const Caller& caller);

} // namespace stillgreen
