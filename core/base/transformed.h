#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace stillgreen {

/// A vector with `transform(item)` for each of `items`, in order. `transform` may be a pointer to a member.
template <class Range, class Transform>
[[nodiscard]] auto transformed(const Range& items, Transform transform) {
    std::vector<std::remove_cvref_t<decltype(std::invoke(transform, *std::begin(items)))>> results;
    for (const auto& item : items)
        results.push_back(std::invoke(transform, item));
    return results;
}

} // namespace stillgreen
