#include "retrieval/ranking.h"

#include "retrieval/freshness.h"
#include "retrieval/max_score.h"

#include <algorithm>

namespace stillgreen::retrieval {

std::vector<Hit> rank(const Index& index, const Request& request) {
    if (request.limit == 0)
        return {};
    MaxScore search(index, request);
    if (request.quality || request.byScoreAlone)
        return search.best(request.limit, [](RecordKind, QualityState) { return true; });

    // Each tier is a search of its own, with its own threshold. Mostly the current ones fill the limit.
    const auto bestOfTier = [&](std::size_t limit, QualityState tier) {
        return search.best(limit, [&](RecordKind, QualityState state) { return tierOf(state) == tier; });
    };
    std::vector<Hit> stale;
    if (request.ordersRecordsAsPages || index.totals().writtenRecords() < index.totals().records)
        stale = search.best(request.limit, [&](RecordKind kind, QualityState state) {
            return state == QualityState::Degraded && mayLeadWhenStale(kind, request);
        });
    const std::size_t depth = stale.empty() ? request.limit : std::max(request.limit, currentHitsWeighed);
    std::vector<Hit> hits =
        mergeByFreshness(bestOfTier(depth, QualityState::Valid), stale, request.query, index);
    for (const QualityState tier : {QualityState::Degraded, QualityState::Invalid}) {
        if (hits.size() >= request.limit)
            break;
        for (const Hit& hit : bestOfTier(request.limit, tier))
            if (std::ranges::count(hits, hit) == 0)
                hits.push_back(hit);
    }
    hits.resize(std::min(hits.size(), request.limit));
    return hits;
}

std::vector<double> idfsOf(const Query& query, const Index& index) {
    std::vector<std::size_t> recordsWith;
    for (const Query::Term& term : query.terms)
        recordsWith.push_back(index.recordsWith(term.text));
    return query.idfs(Scorer(index.totals()), std::move(recordsWith));
}

std::vector<TermScore> explain(const Index& index, const Query& query, const Record& record) {
    const Scorer scorer(index.totals());
    const auto [ofTerm, lengths] = occurrencesIn(record, query);
    const std::vector<double> idfs = idfsOf(query, index);
    std::vector<TermScore> parts;
    for (std::size_t term = 0; term < query.terms.size(); ++term) {
        const double weight = query.terms[term].weightIn(record.kind);
        if (weight == 0 || ofTerm[term] == Counts{})
            continue;
        TermScore part{query.terms[term].text, idfs[term], weight, ofTerm[term]};
        part.score = part.idf * weight * scorer.saturation(part.counts, lengths, record.kind);
        double frequency = 0;
        for (std::size_t field = 0; field < fieldCount; ++field)
            frequency += part.scores[field] =
                scorer.frequency(field, part.counts[field], lengths[field], record.kind);
        for (double& share : part.scores)
            share *= part.score / frequency;
        parts.push_back(std::move(part));
    }
    return parts;
}

} // namespace stillgreen::retrieval
