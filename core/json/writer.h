#pragma once

#include "core/time/instant.h"

#include <nlohmann/json_fwd.hpp>

namespace stillgreen {

/// JSON to be written, with its keys in the order they were added.
using Json = nlohmann::ordered_json;

namespace json {

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string pretty(const Json& value);

/// On one line, with no newline.
[[nodiscard]] std::string compact(const Json& value);

/// Appends `text` as a JSON string.
void appendQuoted(std::string& json, std::string_view text);

} // namespace json

[[nodiscard]] Json toJson(Instant instant);
[[nodiscard]] Json toJson(const std::optional<Instant>& instant);
[[nodiscard]] Json toJson(const Problem& problem);

/// A whole number is written with no point.
[[nodiscard]] Json numberJson(double number);

/// Null for empty text.
[[nodiscard]] Json textOrNull(std::string_view text);

} // namespace stillgreen
