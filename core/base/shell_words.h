#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stillgreen {

inline constexpr std::string_view shellOperators = ";&|()<>";

/// Words as a shell splits them, with their quotes. Each operator is a word of its own.
[[nodiscard]] std::vector<std::string_view> shellWords(std::string_view command);

/// Without any of its quotation marks.
[[nodiscard]] std::string unquoted(std::string_view word);

} // namespace stillgreen
