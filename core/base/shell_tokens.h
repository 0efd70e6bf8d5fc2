#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// Splits shell text into words and operators, for the parser in shell_syntax.h.
namespace stillgreen::sh {

struct Token {
    enum class Kind : std::uint8_t { Word, Control, Redirection, End };
    Kind kind = Kind::End;
    std::string_view text;
    std::string_view hereDocument; ///< Set on the word that follows `<<`.
};

/// The tokens of `text`, followed by one of the kind End. A line end is a Control token. Empty if a quote or
/// a substitution is left open.
[[nodiscard]] std::optional<std::vector<Token>> tokensOf(std::string_view text);

/// The scripts of the command substitutions in a word, or in the text of a here-document.
[[nodiscard]] std::vector<std::string_view> scriptsIn(std::string_view text, bool isHereDocument);

constexpr bool beginsHereDocument(std::string_view sign) {
    return (sign.ends_with("<<") && !sign.ends_with("<<<")) || sign.ends_with("<<-");
}

} // namespace stillgreen::sh
