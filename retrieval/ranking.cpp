#include "retrieval/ranking.h"

#include "retrieval/max_score.h"

namespace stillgreen::retrieval {

std::vector<Hit> rank(const Index& index, const Request& request) {
    if (request.limit == 0)
        return {};
    MaxScore search(index, request);
    if (request.quality || request.byScoreAlone)
        return search.best(request.limit, std::nullopt);

    // No score lifts a record out of its tier, so each tier is a search of its own, with its own
    // threshold. Mostly the first fills the limit.
    std::vector<Hit> hits;
    for (const QualityState tier : {QualityState::Valid, QualityState::Degraded, QualityState::Invalid}) {
        if (hits.size() == request.limit)
            break;
        const std::vector<Hit> found = search.best(request.limit - hits.size(), tier);
        hits.insert(hits.end(), found.begin(), found.end());
    }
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
