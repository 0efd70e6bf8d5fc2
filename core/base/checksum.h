#pragma once

#include <cstdint>
#include <string_view>

namespace stillgreen {

/// XXH3. It shows damage and change at the speed of memory, and is no defence against forgery.
[[nodiscard]] std::uint64_t checksumOf(std::string_view bytes, std::uint64_t seed = 0);

} // namespace stillgreen
