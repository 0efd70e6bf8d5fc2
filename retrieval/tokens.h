#pragma once

#include <functional>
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

} // namespace stillgreen::retrieval
