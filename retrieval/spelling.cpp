#include "core/base/text.h"
#include "retrieval/ranking.h"
#include "retrieval/tokens.h"

#include <bit>

namespace stillgreen::retrieval {
namespace {

constexpr std::size_t longestRespelled = 40;
/// Each word takes a pass over all the terms, so a pasted log is not respelled to its end.
constexpr std::size_t mostRespelled = 8;

/// A bit mask of the bytes in `word`. One edit changes at most two bits, which rules out most terms quickly.
std::uint64_t bytesPresent(std::string_view word) {
    std::uint64_t bits = 0;
    for (const char byte : word)
        bits |= std::uint64_t{1} << (static_cast<unsigned char>(byte) % 64U);
    return bits;
}

/// The indexed word nearest to `word`. Ties go to the commonest, then to the first in order. Empty if none is
/// near.
std::string nearestTo(std::string_view word, const Index& index) {
    const std::uint64_t present = bytesPresent(word);
    std::tuple<std::size_t, std::ptrdiff_t, std::string> best{typosTolerated(word.size()), 0, ""};
    for (const Index::Part& part : index.parts()) {
        const TermTable& terms = part.segment->terms();
        for (std::uint32_t number = 0; number < terms.size(); ++number) {
            const std::string_view term = terms.term(number);
            const std::size_t most = std::get<0>(best);
            if (term.empty() || isStemTerm(term) || term.front() == '\1')
                continue;
            const bool isLengthFar = term.size() > word.size() + most || term.size() + most < word.size();
            if (isLengthFar || std::cmp_greater(std::popcount(present ^ bytesPresent(term)), 2 * most))
                continue;
            const std::size_t distance = editDistance(word, term);
            if (distance > most)
                continue;
            if (const auto records = static_cast<std::ptrdiff_t>(index.recordsWith(term)); records > 0)
                best = std::min(best, {distance, -records, std::string(term)});
        }
    }
    return std::get<2>(best);
}

/// `word` as two indexed words with a space between them. Empty if it cannot be split so.
std::string splitInTwo(std::string_view word, const Index& index) {
    constexpr std::size_t shortestHalf = 3;
    for (std::size_t cut = shortestHalf; cut + shortestHalf <= word.size(); ++cut)
        if (index.recordsWith(word.substr(0, cut)) > 0 && index.recordsWith(word.substr(cut)) > 0)
            return std::string(word).insert(cut, " ");
    return {};
}

} // namespace

std::string respelled(const Index& index, const Query& query) {
    std::string text;
    std::size_t tried = 0;
    bool differs = false;
    for (const auto& [term, stem] : query.words) {
        const std::string& word = query.terms[term].text;
        const bool onlyFrames = query.terms[term].inProse == 0;
        const bool matches =
            onlyFrames || index.recordsWith(word) + index.recordsWith(query.terms[stem].text) > 0;
        std::string nearest;
        if (!matches && word.size() <= longestRespelled && tried++ < mostRespelled) {
            nearest = nearestTo(word, index);
            if (nearest.empty())
                nearest = splitInTwo(word, index);
        }
        differs = differs || !nearest.empty();
        text.append(text.empty() ? "" : " ").append(nearest.empty() ? word : nearest);
    }
    return differs ? text : "";
}

} // namespace stillgreen::retrieval
