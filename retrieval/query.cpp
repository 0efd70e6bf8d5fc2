#include "retrieval/query.h"

#include "core/base/limits.h"
#include "retrieval/tokens.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen::retrieval {

Result<Query> Query::parse(std::string_view text) {
    Query query;
    tokenise(text, [&](const Token& token) {
        if (query.terms.size() <= limits::queryTerms && std::ranges::count(query.terms, token.term) == 0)
            query.terms.emplace_back(token.term);
    });
    if (query.terms.size() > limits::queryTerms)
        return fail(ProblemCode::Limit,
                    fmt::format("the query has over {} different terms", limits::queryTerms),
                    "Keep the few words that matter most.");
    for (std::size_t word = 0, count = query.terms.size(); word < count; ++word) {
        std::string stem = stemTerm(query.terms[word]);
        query.stems.push_back(std::ranges::find(query.terms, stem) - query.terms.begin());
        if (query.stems.back() == query.terms.size())
            query.terms.push_back(std::move(stem));
    }
    return query;
}

std::vector<double> Query::idfs(const Scorer& scorer, std::vector<std::size_t> recordsWith) const {
    for (std::size_t word = 0; word < stems.size(); ++word)
        recordsWith[stems[word]] = std::max(recordsWith[stems[word]], recordsWith[word]);
    std::vector<double> values;
    for (const std::size_t count : recordsWith)
        values.push_back(scorer.idf(count));
    return values;
}

void Query::forEachMatch(std::string_view token, RecordKind kind,
                         const std::function<void(std::size_t)>& visit) const {
    const auto match = [&](std::string_view wanted) {
        if (const auto term = std::ranges::find(terms, wanted); term != terms.end())
            visit(term - terms.begin());
    };
    match(token);
    if (matchesStems(kind))
        match(stemTerm(token));
}

Occurrences occurrencesIn(const Record& record, const Query& query) {
    Occurrences found{std::vector<Counts>(query.terms.size())};
    forEachText(record, [&](std::size_t field, std::string_view text) {
        tokenise(text, [&](const Token& token) {
            ++found.lengths[field];
            query.forEachMatch(token.term, record.kind,
                               [&](std::size_t term) { ++found.ofTerm[term][field]; });
        });
    });
    return found;
}

} // namespace stillgreen::retrieval
