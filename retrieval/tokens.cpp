#include "retrieval/tokens.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "retrieval/folding.h"

#include <libstemmer.h>

#include <algorithm>
#include <memory>

namespace stillgreen::retrieval {
namespace {

using Visit = std::function<void(const Token&)>;
using Kind = Character::Kind;

/// Packs a word of up to four bytes into one number. No stop word is longer.
constexpr std::uint32_t asNumber(std::string_view word) {
    std::uint32_t number = 0;
    for (const char byte : word)
        number = number << 8U | static_cast<unsigned char>(byte);
    return number;
}

constexpr auto stopWords = [] {
    constexpr auto list = nameList("a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "from",
                                   "has", "have", "in", "is", "it", "its", "of", "on", "or", "that", "the",
                                   "this", "to", "was", "were", "will", "with");
    std::array<std::uint32_t, list.size()> numbers{};
    std::ranges::transform(list, numbers.begin(), asNumber);
    return numbers;
}();

bool isInCapitals(std::string_view written) {
    return written.size() >= 2 && std::ranges::none_of(written, [](char letter) { return letter >= 'a'; });
}

bool isStopWord(std::string_view written, std::string_view folded) {
    if (folded.size() > sizeof(std::uint32_t) || std::ranges::count(stopWords, asNumber(folded)) == 0)
        return false;
    return !isInCapitals(written);
}

/// The class of a byte for the ASCII fast path. The values are bits, so that a word's classes can be
/// combined.
enum ByteClass : std::uint8_t { Breaks = 0, Plain = 1, Capital = 2, Beyond = 4 };

constexpr auto byteClasses = [] {
    std::array<ByteClass, 256> classes{};
    for (std::size_t value = 0; value < classes.size(); ++value) {
        const auto byte = static_cast<char>(value);
        if (!isAscii(byte))
            classes[value] = Beyond;
        else if (byte >= 'A' && byte <= 'Z')
            classes[value] = Capital;
        else if (isAsciiLetter(byte) || isDigit(byte))
            classes[value] = Plain;
        else
            classes[value] = Breaks;
    }
    return classes;
}();

std::string textOf(std::span<const Character> characters) {
    std::string text;
    for (const Character& character : characters)
        appendCharacter(text, character.code);
    return text;
}

void visitRun(std::span<const Character> run, std::size_t offset, const Visit& visit) {
    if (run.front().kind == Kind::Word) {
        const std::string written = textOf(run);
        // Check for a stop word before removing accents, so that "thé" is not taken for "the".
        if (const std::string folded = caseFolded(written); !isStopWord(written, folded))
            visit({withoutAccents(folded), offset + run.front().begin, offset + run.back().end});
        return;
    }
    for (std::size_t first = 0; first == 0 || first + 1 < run.size(); ++first) {
        const auto pair = run.subspan(first, std::min<std::size_t>(2, run.size()));
        visit({textOf(pair), offset + pair.front().begin, offset + pair.back().end});
    }
}

void tokeniseBeyondAscii(std::string_view text, std::size_t offset, const Visit& visit) {
    const std::vector<Character> characters = normalise(text);
    for (auto first = characters.begin(), last = first; first != characters.end(); first = last) {
        const Kind kind = first->kind;
        last = std::find_if(first + 1, characters.end(), [&](const Character& next) {
            return next.kind != kind && (next.kind != Kind::Mark || kind != Kind::Word);
        });
        if (kind == Kind::Word || kind == Kind::Unspaced)
            visitRun({first, last}, offset, visit);
    }
}

} // namespace

void tokenise(std::string_view text, const Visit& visit) {
    const auto classAt = [&](std::size_t index) {
        return byteClasses[static_cast<unsigned char>(text[index])];
    };
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
        unsigned seen = Breaks;
        for (end = begin; end < text.size() && classAt(end) != Breaks; ++end)
            seen |= classAt(end);

        const std::string_view written = text.substr(begin, end - begin);
        if (seen == Plain) {
            if (!isStopWord(written, written))
                visit({written, begin, end});
        } else if ((seen & Beyond) != 0) {
            tokeniseBeyondAscii(written, begin, visit);
        } else if (seen != Breaks) {
            if (const std::string folded = asciiLower(written); !isStopWord(written, folded))
                visit({folded, begin, end});
        }
    }
}

bool isQuestionWord(std::string_view written, std::string_view token) {
    // Words such as "not", "down" and "after" are not here, since they tell one runbook from another. The
    // last few are what is left of contractions.
    static const std::vector<std::string_view> questionWords = words(
        "what when where which who whom whose why how do does did doing can could should would may might "
        "must shall am been being had having i me my we us our you your he she his her they them their "
        "there these those if so than then any some about into s t d ll m re ve");
    return std::ranges::count(questionWords, token) > 0 && !isInCapitals(written);
}

std::string stemTerm(std::string_view token) {
    thread_local const std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)> stemmer(
        sb_stemmer_new("english", "UTF_8"), sb_stemmer_delete);
    const sb_symbol* const stem =
        stemmer ? sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(token.data()),
                                  static_cast<int>(token.size()))
                : nullptr;
    if (stem == nullptr)
        throw std::bad_alloc();
    return std::string("~").append(reinterpret_cast<const char*>(stem), sb_stemmer_length(stemmer.get()));
}

} // namespace stillgreen::retrieval
