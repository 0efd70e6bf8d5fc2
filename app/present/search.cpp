#include "app/present/search.h"

#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "retrieval/folding.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

using retrieval::Hit;

bool isAboutLane(const Record& record, std::string_view lane) {
    for (const Claim& claim : record.claims) {
        if (!claim.operational)
            continue;
        const auto* receipt = std::get_if<ReceiptAssertion>(&*claim.operational);
        if (receipt != nullptr && receipt->laneId == lane)
            return true;
    }
    return std::ranges::count(record.tags, lane) > 0;
}

bool hasFilters(const SearchQuery& query) {
    return !query.tags.empty() || !query.owner.empty() || !query.lane.empty();
}

bool passesFilters(const Record& record, const SearchQuery& query) {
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
    const std::vector<double> idfs = idfsOf(terms, index.postings);
    for (const Hit& hit : hits) {
        const Record& record = *hit.record;
        retrieval::SectionExcerpt best;
        if (record.isPage())
            best = bestSectionOf(record, terms, idfs);
        else
            best.excerpt = excerptOf(record, terms);
        result.matches.push_back({hit, titleOf(record, terms), best.excerpt, best.heading, best.line});
        if (query.explain)
            result.matches.back().explanation = explain(index.postings, terms, record);
    }
    if (const std::size_t malformed = index.omissions.malformed.size(); malformed > 0)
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
                               .byScoreAlone = query.byScoreAlone,
                               .ordersRecordsAsPages = query.ordersRecordsAsPages};
    request.query = TRY(retrieval::Query::parse(query.text));
    if (hasFilters(query))
        request.accepts = [&](const Record& record) { return passesFilters(record, query); };
    const std::vector<Hit> hits = rank(index.postings, request);
    SearchResult result = resultOf(index, query, request.query, hits);
    if (request.query.terms.empty())
        result.remarks.emplace_back(
            "The query has no word to look for: words such as “the” are ignored unless written in capitals.");
    if (hits.empty()) {
        if (query.suggests)
            result.suggestion = respelled(index.postings, request.query);
        if (!result.suggestion.empty())
            result.remarks.push_back(fmt::format("Did you mean {}?", inQuotes(result.suggestion)));
        return result;
    }

    const Record& first = *hits.front().record;
    const bool isOrderedByFreshness = !query.byScoreAlone && !query.quality;
    if (first.isPage() && isStale(hits.front().state) && isOrderedByFreshness)
        result.remarks.insert(result.remarks.begin(),
                              fmt::format("No current page answers this, and the first hit is stale: {}{}.",
                                          validityInWords(first, query.times),
                                          withPrefix(" · owner ", first.owner)));

    request.limit = 1;
    request.byScoreAlone = true;
    if (const Hit best = rank(index.postings, request).front(); best.score > hits.front().score) {
        result.outscoredBy = best;
        result.remarks.insert(
            result.remarks.begin(),
            fmt::format("{} ({}) outscored the first hit, {:.3g} to {:.3g}, but ranks lower: {}.",
                        inQuotes(best.record->title), best.record->id, best.score, hits.front().score,
                        validityInWords(*best.record, query.times)));
    }
    return result;
}

SearchResult browse(const SearchIndex& index, const SearchQuery& query) {
    using retrieval::Place;
    const auto stateOf = [&](const Place& place) { return place.entry().validity.stateAt(query.times.asOf); };
    std::vector<Place> places;
    index.postings.forEach([&](const Place& place) {
        const bool hasQuality = !query.quality || stateOf(place) == query.quality;
        if (!place.entry().existsAt(query.times.asOf) || !hasQuality)
            return;
        if (!hasFilters(query) ||
            place.passes([&](const Record& record) { return passesFilters(record, query); }))
            places.push_back(place);
    });
    const auto shown = std::span(places).first(std::min(places.size(), query.limit));
    std::ranges::partial_sort(
        places, places.begin() + std::ssize(shown), std::ranges::greater{}, [&](const Place& place) {
            return std::tuple(tierOf(stateOf(place)), place.entry().updatedAt, place.id());
        });
    const auto hitAt = [&](const Place& place) { return Hit{&place.record(), 0, stateOf(place)}; };
    return resultOf(index, query, {}, transformed(shown, hitAt));
}

} // namespace stillgreen
