#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace stillgreen::retrieval {

struct Token {
    std::string_view term; ///< Without case or accents. Valid only while the visitor runs.
    std::size_t begin = 0; ///< The token's byte range in the original text.
    std::size_t end = 0;
};

/// Visits the tokens of `text` in order. A token is a run of letters and digits without case or accents, or
/// an overlapping pair of Chinese, Japanese or Korean characters. Stop words are left out. docs/search.md
/// gives the rule.
void tokenise(std::string_view text, const std::function<void(const Token&)>& visit);

/// Whether a token only frames a question, as `how`, `do` and `I` do. Like a stop word, it does not if it is
/// `written` as two or more capitals.
[[nodiscard]] bool isQuestionWord(std::string_view written, std::string_view token);

/// The term that stands for every form of a word: `~` and its English Snowball stem. No token is such a term.
[[nodiscard]] std::string stemTerm(std::string_view token);

inline bool isStemTerm(std::string_view term) {
    return term.starts_with('~');
}

} // namespace stillgreen::retrieval
