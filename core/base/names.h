#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace stillgreen {

/// An enum whose values are written in files and JSON. It opts in with a `namesOf(Enum)` beside it
/// that lists the names in the order of the enumerators.
template <class Enum>
concept Named = requires(Enum value) {
    namesOf(value);
};

template <Named Enum>
inline constexpr auto allNames = namesOf(Enum{});

template <Named Enum>
constexpr std::string_view nameOf(Enum value) {
    return allNames<Enum>.at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> fromName(std::string_view name) {
    for (std::size_t index = 0; index < allNames<Enum>.size(); ++index)
        if (allNames<Enum>[index] == name)
            return static_cast<Enum>(index);
    return std::nullopt;
}

template <class... Names>
constexpr std::array<std::string_view, sizeof...(Names)> nameList(Names... names) {
    return {names...};
}

} // namespace stillgreen
