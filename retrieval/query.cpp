#include "retrieval/query.h"

#include "core/base/limits.h"
#include "retrieval/compounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

namespace stillgreen::retrieval {
namespace {

// The weights of terms in prose. A word matches as itself and as its stem, which together make 1.
constexpr double weightOfExactWord = 0.25;
constexpr double weightOfStem = 0.75;
constexpr double weightOfJoinedPair = 0.5;

/// The position of the term, which is added if it is new. It keeps the greater of its weights in prose.
std::size_t addTerm(Query& query, std::string_view text, double inProse) {
    const auto position = static_cast<std::size_t>(std::ranges::find(query.terms, text, &Query::Term::text) -
                                                   query.terms.begin());
    if (position == query.terms.size())
        query.terms.push_back({std::string(text)});
    query.terms[position].inProse = std::max(query.terms[position].inProse, inProse);
    return position;
}

void addCompounds(Query& query, std::string_view text) {
    // A pasted log may have any number of compounds, and the later ones are left out.
    const std::size_t most = query.terms.size() + limits::queryTerms;
    forEachCasePart(text, [&](const Token& part) {
        if (query.terms.size() < most)
            addTerm(query, stemTerm(part.term), weightOfStem);
    });
    // A join is looked for as a word and not as a stem, or a page's "post-mortem" would match it as well as
    // its two halves.
    forEachJoinedPair(text, "-_ ", [&](const Token& pair) {
        if (query.terms.size() < most)
            addTerm(query, pair.term, weightOfJoinedPair);
    });
}

} // namespace

Result<Query> Query::parse(std::string_view text) {
    Query query;
    tokenise(text, [&](const Token& token) {
        const bool frames = isQuestionWord(text.substr(token.begin, token.end - token.begin), token.term);
        if (query.terms.size() <= limits::queryTerms)
            addTerm(query, token.term, frames ? 0 : weightOfExactWord);
    });
    if (query.terms.size() > limits::queryTerms)
        return fail(ProblemCode::Limit,
                    fmt::format("the query has over {} different terms", limits::queryTerms),
                    "Keep the few words that matter most.");

    const bool onlyFrames =
        std::ranges::all_of(query.terms, [](const Term& term) { return term.inProse == 0; });
    for (std::size_t position = 0, count = query.terms.size(); position < count; ++position) {
        Term& word = query.terms[position];
        word.inRecords = 1;
        if (onlyFrames)
            word.inProse = weightOfExactWord;
        query.words.push_back(
            {position, addTerm(query, stemTerm(word.text), word.inProse > 0 ? weightOfStem : 0)});
    }
    addCompounds(query, text);
    return query;
}

std::vector<double> Query::idfs(const Scorer& scorer, std::vector<std::size_t> recordsWith) const {
    for (const Word& word : words)
        recordsWith[word.stem] = std::max(recordsWith[word.stem], recordsWith[word.term]);
    std::vector<double> values;
    for (const std::size_t count : recordsWith)
        values.push_back(scorer.idf(count));
    return values;
}

std::vector<Query::Match> Query::matchesIn(std::string_view text, Field field, RecordKind kind) const {
    std::vector<Match> matches;
    const auto match = [&](std::string_view wanted, const Token& token) {
        if (const auto term = std::ranges::find(terms, wanted, &Term::text); term != terms.end())
            matches.push_back({static_cast<std::size_t>(term - terms.begin()), token.begin, token.end});
    };
    // Stemming is slow and keeps a word's first byte, so most words need none.
    std::bitset<256> beginsStem;
    for (const Term& term : terms)
        if (isStemTerm(term.text))
            beginsStem.set(static_cast<unsigned char>(term.text[1]));
    const auto matchStem = [&](const Token& token) {
        if (token.term.empty() || beginsStem[static_cast<unsigned char>(token.term.front())])
            match(stemTerm(token.term), token);
    };

    tokenise(text, [&](const Token& token) {
        match(token.term, token);
        if (isProse(kind))
            matchStem(token);
    });
    if (isProse(kind))
        forEachImpliedWord(text, field, matchStem);
    std::ranges::stable_sort(matches, {}, &Match::begin);
    return matches;
}

Occurrences occurrencesIn(const Record& record, const Query& query) {
    Occurrences found{std::vector<Counts>(query.terms.size())};
    forEachText(record, [&](std::size_t field, std::string_view text) {
        tokenise(text, [&](const Token&) { ++found.lengths[field]; });
        for (const Query::Match& match : query.matchesIn(text, static_cast<Field>(field), record.kind))
            ++found.ofTerm[match.term][field];
    });
    return found;
}

} // namespace stillgreen::retrieval
