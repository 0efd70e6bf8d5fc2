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
    return query;
}

Occurrences occurrencesIn(const Record& record, const Query& query) {
    Occurrences found{std::vector<Counts>(query.terms.size())};
    forEachText(record, [&](std::size_t field, std::string_view text) {
        tokenise(text, [&](const Token& token) {
            ++found.lengths[field];
            if (const auto term = std::ranges::find(query.terms, token.term); term != query.terms.end())
                ++found.ofTerm[term - query.terms.begin()][field];
        });
    });
    return found;
}

} // namespace stillgreen::retrieval
