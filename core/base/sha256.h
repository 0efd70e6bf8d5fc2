#pragma once

#include <string>
#include <string_view>

namespace stillgreen {

/// As 64 lower-case hex digits.
[[nodiscard]] std::string sha256(std::string_view bytes);

} // namespace stillgreen
