#pragma once

#include <cstdint>
#include <optional>

namespace stillgreen {

/// Whether a job's file of `bytes` is too small to count as its work. If `minBytes` is given, it is the only
/// limit. Otherwise the file may not be under a hundredth of `goodBytes`, its size after the last good run,
/// which is zero if that is unknown.
constexpr bool isTooSmall(std::int64_t bytes, std::int64_t goodBytes, std::optional<std::int64_t> minBytes) {
    constexpr std::int64_t mostShrinking = 100;
    if (minBytes)
        return bytes < *minBytes;
    return goodBytes > 0 && bytes <= (goodBytes - 1) / mostShrinking;
}

} // namespace stillgreen
