#pragma once

#include "app/operation/operation.h"

/// A request's arguments as a JSON object.
namespace stillgreen {

/// Reads the arguments of a tool or a route, by their JSON keys. It refuses a key that the operation lacks,
/// and the absence of one that it requires.
[[nodiscard]] Result<Request> requestFrom(const Operation& operation, const json::Value& arguments,
                                          Options options);

/// Whether the request names a file or a folder on its caller's machine.
[[nodiscard]] bool namesPath(Request request);

/// The arguments that differ from their defaults, as a client sends them: by their JSON keys, or else their
/// flags.
[[nodiscard]] Json argumentsOf(Request request);
/// Reads what `argumentsOf` wrote. It refuses a path.
[[nodiscard]] Result<Request> sentRequestFrom(const Operation& operation, const json::Value& arguments,
                                              Options options);

} // namespace stillgreen
