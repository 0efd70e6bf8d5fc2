#pragma once

#include "core/json/writer.h"

namespace stillgreen::evals {

/// Where `actual` first departs from `expected`, or empty. An object expects only the keys that it
/// has, and against a list picks items by their `id`. A list expects every item, in order.
[[nodiscard]] std::string firstMismatch(const Json& expected, const Json& actual,
                                        const std::string& path = {});

} // namespace stillgreen::evals
