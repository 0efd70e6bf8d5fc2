#pragma once

#include "core/base/problem.h"

namespace stillgreen::json {

/// Says where and why `text` is not JSON. simdjson gives no position, so a slower parser reads it
/// again; `verdict` is the message to use should that one find no fault.
[[nodiscard]] Problem explainSyntax(std::string_view text, std::string_view verdict);

} // namespace stillgreen::json
