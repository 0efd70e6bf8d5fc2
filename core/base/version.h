#pragma once

#include <string_view>

namespace stillgreen {

/// This release's, from the project's CMakeLists.txt.
[[nodiscard]] std::string_view version();

} // namespace stillgreen
