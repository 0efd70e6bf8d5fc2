#include "app/records/search.h"

#include "core/base/text.h"
#include "retrieval/folding.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

using retrieval::Hit;

bool isAboutLane(const Record& record, std::string_view lane) {
    return std::ranges::count(record.tags, lane) > 0 ||
           std::ranges::any_of(record.claims, [&](const Claim& claim) {
               const auto* receipt =
                   claim.operational ? std::get_if<ReceiptAssertion>(&*claim.operational) : nullptr;
               return receipt != nullptr && receipt->laneId == lane;
           });
}

bool passesFilters(const Record& record, const SearchQuery& query, const SearchIndex& index) {
    // In a replay, a run that had not yet ended has no receipt.
    if (index.hasRuns && record.updatedAt > query.times.asOf && !record.receipt)
        return false;

    using retrieval::caseFolded;
    const auto hasTag = [&](const std::string& tag) {
        return std::ranges::count(record.tags, caseFolded(tag), caseFolded) > 0;
    };
    return std::ranges::all_of(query.tags, hasTag) &&
           (query.owner.empty() || caseFolded(record.owner) == caseFolded(query.owner)) &&
           (query.lane.empty() || isAboutLane(record, query.lane));
}

SearchResult resultOf(const SearchIndex& index, const SearchQuery& query, const retrieval::Query& terms,
                      std::span<const Hit> hits) {
    SearchResult result{index, query};
    for (const Hit& hit : hits) {
        result.matches.push_back({hit, excerptOf(hit.record->title, terms), excerptOf(*hit.record, terms)});
        if (query.explain)
            result.matches.back().explanation = explain(index.postings, terms, *hit.record);
    }
    if (const std::size_t malformed = index.set->malformed.size(); malformed > 0)
        result.remarks.push_back(
            fmt::format("{} could not be searched.", counted(malformed, "malformed record")));
    return result;
}

} // namespace

std::size_t SearchQuery::boundedLimit(std::optional<std::int64_t> asked) {
    return std::clamp<std::int64_t>(asked.value_or(defaultLimit), 1, maxLimit);
}

Result<SearchResult> search(const SearchIndex& index, const SearchQuery& query) {
    retrieval::Request request{.asOf = query.times.asOf,
                               .limit = query.limit,
                               .quality = query.quality,
                               .byScoreAlone = query.byScoreAlone};
    request.query = TRY(retrieval::Query::parse(query.text));
    request.accepts = [&](const Record& record) { return passesFilters(record, query, index); };
    const std::vector<Hit> hits = rank(index.postings, request);
    SearchResult result = resultOf(index, query, request.query, hits);
    if (request.query.terms.empty())
        result.remarks.emplace_back(
            "The query has no word to look for: words such as “the” are ignored unless written in capitals.");
    if (hits.empty())
        return result;

    request.limit = 1;
    request.byScoreAlone = true;
    if (const Hit best = rank(index.postings, request).front(); best.score > hits.front().score) {
        result.outscoredBy = best;
        result.remarks.insert(
            result.remarks.begin(),
            fmt::format("{} ({}) outscored the first hit, {:.3g} to {:.3g}, but ranks lower: {}.",
                        inQuotes(best.record->title), best.record->id, best.score, hits.front().score,
                        validityInWords(validityOf(*best.record), query.times)));
    }
    return result;
}

SearchResult browse(const SearchIndex& index, const SearchQuery& query) {
    std::vector<Hit> hits;
    for (const auto& segment : index.postings.segments()) {
        for (std::size_t at = 0; at < segment->records().size(); ++at) {
            const Hit hit{&segment->records()[at], 0, segment->validity(at).stateAt(query.times.asOf)};
            if (index.postings.holds(*hit.record) && hit.state == query.quality.value_or(hit.state) &&
                passesFilters(*hit.record, query, index))
                hits.push_back(hit);
        }
    }
    const auto shown = std::span(hits).first(std::min(hits.size(), query.limit));
    std::ranges::partial_sort(
        hits, hits.begin() + std::ssize(shown), std::ranges::greater{}, [](const Hit& hit) {
            return std::tuple(hit.state, hit.record->updatedAt, std::string_view(hit.record->id));
        });
    return resultOf(index, query, {}, shown);
}

} // namespace stillgreen
