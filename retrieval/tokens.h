#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace stillgreen::retrieval {

struct Token {
    std::string_view term; ///< Folded. Valid only while the visitor runs.
    std::size_t begin = 0; ///< The bytes of the text that it came from.
    std::size_t end = 0;
};

/// Visits the kept tokens of `text` in order: runs of letters and digits, folded, without the stop
/// words; and overlapping pairs of Chinese, Japanese and Korean. docs/search.md gives the rule.
void tokenise(std::string_view text, const std::function<void(const Token&)>& visit);

/// The term that stands for every form of a word: `~` and its English Snowball stem. No token is such a term.
[[nodiscard]] std::string stemTerm(std::string_view token);

inline bool isStemTerm(std::string_view term) {
    return term.starts_with('~');
}

} // namespace stillgreen::retrieval
