#include "tests/retrieval/exhaustive.h"

#include "retrieval/freshness.h"

#include <algorithm>

namespace stillgreen::retrieval {
namespace {

/// `hits` are sorted by tier and score.
std::vector<Hit> withStaleAnswersLifted(std::span<const Hit> hits, std::span<const Record> records,
                                        const Request& request) {
    std::vector<Hit> current;
    std::vector<Hit> stale;
    for (const Hit& hit : hits) {
        if (!isStale(hit.state) && current.size() < std::max(request.limit, currentHitsWeighed))
            current.push_back(hit);
        if (hit.state == QualityState::Degraded && mayLeadWhenStale(hit.record->kind, request))
            stale.push_back(hit);
    }
    const Index index =
        Index().with(std::make_shared<const std::vector<Record>>(records.begin(), records.end()));
    std::vector<Hit> ordered = mergeByFreshness(current, stale, request.query, index);
    for (const Hit& hit : hits)
        if (std::ranges::count(ordered, hit) == 0 && ordered.size() < request.limit)
            ordered.push_back(hit);
    return ordered;
}

} // namespace

std::vector<Hit> rankExhaustively(std::span<const Record> records, const Request& request) {
    const std::size_t terms = request.query.terms.size();
    Totals totals;
    std::vector<Occurrences> occurrences;
    std::vector<std::size_t> recordsWith(terms);
    for (const Record& record : records) {
        const Occurrences& found = occurrences.emplace_back(occurrencesIn(record, request.query));
        totals.add(found.lengths, record.kind);
        for (std::size_t term = 0; term < terms; ++term)
            if (found.ofTerm[term] != Counts{})
                ++recordsWith[term];
    }

    const Scorer scorer(totals);
    const std::vector<double> idfs = request.query.idfs(scorer, recordsWith);
    std::vector<Hit> hits;
    for (std::size_t index = 0; index < records.size(); ++index) {
        const Record& record = records[index];
        Hit hit{&record, 0, qualityAt(record, request.asOf).state};
        for (std::size_t term = 0; term < terms; ++term)
            hit.score +=
                idfs[term] * request.query.terms[term].weightIn(record.kind) *
                scorer.saturation(occurrences[index].ofTerm[term], occurrences[index].lengths, record.kind);
        const bool hasQuality = hit.state == request.quality.value_or(hit.state);
        const bool exists = !Record::isOfLane(record.kind) || record.updatedAt <= request.asOf;
        if (hit.score > 0 && hasQuality && exists && (!request.accepts || request.accepts(record)))
            hits.push_back(hit);
    }

    std::ranges::sort(hits, [&](const Hit& left, const Hit& right) {
        if (!request.byScoreAlone && tierOf(left.state) != tierOf(right.state))
            return tierOf(left.state) > tierOf(right.state);
        if (left.score != right.score)
            return left.score > right.score;
        return sortKeyOf(*left.record) < sortKeyOf(*right.record);
    });
    if (!request.byScoreAlone && !request.quality)
        hits = withStaleAnswersLifted(hits, records, request);
    hits.resize(std::min(hits.size(), request.limit));
    return hits;
}

} // namespace stillgreen::retrieval
