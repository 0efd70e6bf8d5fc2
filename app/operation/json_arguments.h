#pragma once

#include "app/operation/operation.h"

/// A request's arguments as a JSON object, by the keys of its operation's parameters.
namespace stillgreen {

/// Refuses a key that the operation lacks, and the absence of one that it requires.
[[nodiscard]] Result<Request> requestFrom(const Operation& operation, const json::Value& arguments,
                                          Options options);

/// The arguments that differ from their defaults. Refuses one that has no key.
[[nodiscard]] Result<Json> argumentsOf(Request request);

} // namespace stillgreen
