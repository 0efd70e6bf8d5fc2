#pragma once

#include "core/json/writer.h"

#include <nlohmann/json.hpp>

namespace stillgreen::json {

/// `items` through `encode`, as an array even when empty. Include it from source files only.
template <class Range, class Encode>
Json arrayOf(const Range& items, Encode encode) {
    Json array = Json::array();
    for (const auto& item : items)
        array.push_back(encode(item));
    return array;
}

/// `items` through their `toJson`.
template <class Range>
Json arrayOf(const Range& items) {
    return arrayOf(items, [](const auto& item) { return toJson(item); });
}

} // namespace stillgreen::json
