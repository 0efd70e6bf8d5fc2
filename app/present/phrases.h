#pragma once

#include "core/json/writer.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <string>
#include <vector>

/// Helpers for the parts of a report that may be absent. Include this header only from source files.
namespace stillgreen {

/// `text`, or `fallback` if `text` is empty.
[[nodiscard]] inline std::string textOr(std::string_view text, std::string_view fallback) {
    return std::string(text.empty() ? fallback : text);
}

/// `prefix` followed by `text`, or nothing if `text` is empty.
[[nodiscard]] inline std::string withPrefix(std::string_view prefix, std::string_view text) {
    return text.empty() ? "" : std::string(prefix).append(text);
}

/// ` (text)`, or nothing if `text` is empty.
[[nodiscard]] inline std::string inParentheses(const std::string& text) {
    return text.empty() ? "" : " (" + text + ')';
}

/// The parts that are not empty, with `separator` between them.
[[nodiscard]] inline std::string joinedParts(const std::vector<std::string>& parts,
                                             std::string_view separator = " · ") {
    std::string text;
    for (const std::string& part : parts)
        text += text.empty() ? part : withPrefix(separator, part);
    return text;
}

[[nodiscard]] constexpr std::string_view isOrAre(std::size_t count) {
    return count == 1 ? "is" : "are";
}

/// `transform(*maybe)` as JSON, or null if `maybe`, an optional or a pointer, is empty.
template <class Maybe, class Transform = std::identity>
[[nodiscard]] Json valueOrNull(const Maybe& maybe, Transform transform = {}) {
    return maybe ? Json(std::invoke(transform, *maybe)) : Json();
}

/// `transform(*maybe)`, or empty text if `maybe`, an optional or a pointer, is empty.
template <class Maybe, class Transform>
[[nodiscard]] std::string textIfAny(const Maybe& maybe, Transform transform) {
    return maybe ? std::string(std::invoke(transform, *maybe)) : "";
}

} // namespace stillgreen
