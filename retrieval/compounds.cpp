#include "retrieval/compounds.h"

#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::retrieval {
namespace {

/// A longer word is a hash or encoded data.
constexpr std::size_t longestCompound = 64;

constexpr bool isUpperCase(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

constexpr bool isLowerCase(char byte) {
    return byte >= 'a' && byte <= 'z';
}

/// Calls `visit` with each word of `text` that is all ASCII and not too long, and with its offset.
void forEachAsciiWord(std::string_view text, const auto& visit) {
    const auto isInWord = [](char byte) { return isAsciiLetter(byte) || isDigit(byte) || !isAscii(byte); };
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
        end = std::find_if_not(text.begin() + begin, text.end(), isInWord) - text.begin();
        const std::string_view word = text.substr(begin, end - begin);
        if (!word.empty() && word.size() <= longestCompound && std::ranges::all_of(word, isAscii))
            visit(word, begin);
    }
}

/// Whether a part begins at `position`, which is not 0. The last capital of an acronym begins one if two
/// small letters follow, so that `APIDown` is split and `URLs` is not.
bool beginsCasePart(std::string_view word, std::size_t position) {
    if (!isUpperCase(word[position]))
        return false;
    return isLowerCase(word[position - 1]) ||
           (position + 2 < word.size() && isLowerCase(word[position + 1]) && isLowerCase(word[position + 2]));
}

bool saysNothing(std::string_view word) {
    bool isKept = false;
    tokenise(word, [&](const Token& token) { isKept = !isQuestionWord(word, token.term); });
    return !isKept;
}

} // namespace

void forEachCasePart(std::string_view text, const TokenVisitor& visit) {
    forEachAsciiWord(text, [&](std::string_view word, std::size_t offset) {
        for (std::size_t begin = 0, end = 1; end <= word.size(); ++end) {
            const bool endsPart = end < word.size() ? beginsCasePart(word, end) : begin > 0;
            if (!endsPart)
                continue;
            if (end - begin > 1)
                tokenise(word.substr(begin, end - begin), [&](const Token& part) {
                    visit({part.term, offset + begin, offset + end});
                });
            begin = end;
        }
    });
}

void forEachJoinedPair(std::string_view text, std::string_view joiners, const TokenVisitor& visit) {
    std::string_view previous;
    std::size_t previousEnd = 0;
    forEachAsciiWord(text, [&](std::string_view word, std::size_t offset) {
        if (word.size() < 2 || !std::ranges::all_of(word, isAsciiLetter))
            return;
        const bool isJoined = !previous.empty() && offset == previousEnd + 1 &&
                              joiners.find(text[previousEnd]) != std::string_view::npos;
        if (isJoined && !(saysNothing(previous) && saysNothing(word)))
            visit({asciiLower(previous) + asciiLower(word), previousEnd - previous.size(),
                   offset + word.size()});
        previous = word;
        previousEnd = offset + word.size();
    });
}

} // namespace stillgreen::retrieval
