#include "retrieval/excerpt.h"

#include "core/base/text.h"

#include <algorithm>

namespace stillgreen::retrieval {
namespace {

constexpr std::size_t passageBytes = 150;
constexpr std::size_t leadInBytes = 30;

using Match = Query::Match;

struct Passage {
    std::string_view text;
    std::vector<Match> matches;
    std::size_t begin = 0;
    std::size_t distinctTerms = 0;
};

Passage bestPassage(std::string_view text, Field field, const Query& query, RecordKind kind) {
    Passage passage{text, query.matchesIn(text, field, kind)};
    std::vector<Match>& matches = passage.matches;
    std::erase_if(matches, [&](const Match& match) { return query.terms[match.term].weightIn(kind) == 0; });

    std::vector<int> inside(query.terms.size());
    std::size_t distinct = 0;
    for (auto first = matches.begin(), last = first; first != matches.end(); ++first) {
        for (; last != matches.end() && last->begin < first->begin + passageBytes - leadInBytes; ++last)
            if (inside[last->term]++ == 0)
                ++distinct;
        if (distinct > passage.distinctTerms) {
            passage.distinctTerms = distinct;
            const std::size_t leadIn = std::min(first->begin, leadInBytes);
            passage.begin = text.size() <= passageBytes ? 0 : first->begin - leadIn;
        }
        if (--inside[first->term] == 0)
            --distinct;
    }
    return passage;
}

/// The start of the next word if one is near, else of the next character.
std::size_t boundaryFrom(std::string_view text, std::size_t offset) {
    constexpr std::size_t reach = 16;
    if (offset == 0 || offset >= text.size())
        return std::min(offset, text.size());
    if (const std::size_t space = text.substr(offset, reach).find_first_of(" \n");
        space != std::string_view::npos)
        return offset + space + 1;
    while (offset < text.size() && isContinuation(text[offset]))
        ++offset;
    return offset;
}

Excerpt cut(const Passage& passage) {
    constexpr std::string_view ellipsis = "…";
    const std::size_t begin = boundaryFrom(passage.text, passage.begin);
    const std::size_t end = boundaryFrom(passage.text, passage.begin + passageBytes);
    const std::size_t lead = begin > 0 ? ellipsis.size() : 0;

    Excerpt excerpt{std::string(ellipsis.substr(0, lead)).append(passage.text.substr(begin, end - begin))};
    std::ranges::replace(excerpt.text, '\n', ' ');
    if (end < passage.text.size())
        excerpt.text += ellipsis;
    for (const Match& match : passage.matches) {
        if (match.begin < begin || match.begin >= end)
            continue;
        const Excerpt::Mark mark{match.begin - begin + lead, std::min(match.end, end) - begin + lead};
        // Merge overlapping marks. Chinese, Japanese and Korean text is matched in overlapping pairs of
        // characters.
        if (!excerpt.marks.empty() && mark.begin <= excerpt.marks.back().end)
            excerpt.marks.back().end = std::max(excerpt.marks.back().end, mark.end);
        else
            excerpt.marks.push_back(mark);
    }
    return excerpt;
}

/// BM25 within one page, in which a word in a heading counts as it would in a summary.
double scoreOf(const markdown::Section& section, const Query& query, std::span<const double> idfs) {
    std::vector<double> frequencies(query.terms.size());
    for (const auto& [text, field] :
         {std::pair{&section.heading, Field::Summary}, {&section.text, Field::Content}}) {
        const double weight = fieldWeights.at(static_cast<std::size_t>(field));
        for (const Match& match : query.matchesIn(*text, field, RecordKind::Page))
            frequencies[match.term] += weight;
    }
    double score = 0;
    for (std::size_t term = 0; term < idfs.size(); ++term)
        score += idfs[term] * query.terms[term].inProse * frequencies[term] / (k1 + frequencies[term]);
    return score;
}

} // namespace

Excerpt titleOf(const Record& record, const Query& query) {
    return cut(bestPassage(record.title, Field::Title, query, record.kind));
}

SectionExcerpt bestSectionOf(const Record& page, const Query& query, std::span<const double> idfs) {
    const std::vector<markdown::Section> sections = markdown::outlineOf(page.content).sections;
    std::vector<double> scores;
    for (const markdown::Section& section : sections)
        scores.push_back(scoreOf(section, query, idfs));
    const auto best = std::ranges::max_element(scores);
    const markdown::Section& section = sections[best - scores.begin()];
    const std::string& text =
        (*best > 0 && !section.text.empty()) || page.summary.empty() ? section.text : page.summary;
    return {section.heading, page.page.firstLine - 1 + section.line,
            cut(bestPassage(text, Field::Content, query, page.kind))};
}

Excerpt excerptOf(const Record& record, const Query& query) {
    Passage best{record.summary};
    Passage heading;
    forEachText(record, [&](std::size_t field, std::string_view text) {
        const bool isHeading =
            static_cast<Field>(field) == Field::Title || static_cast<Field>(field) == Field::Tags;
        Passage& kept = isHeading ? heading : best;
        if (Passage passage = bestPassage(text, static_cast<Field>(field), query, record.kind);
            passage.distinctTerms > kept.distinctTerms)
            kept = std::move(passage);
    });
    return cut(best.distinctTerms == 0 && heading.distinctTerms > 0 ? heading : best);
}

} // namespace stillgreen::retrieval
