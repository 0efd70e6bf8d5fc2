#include "retrieval/ranking.h"

#include <algorithm>

namespace stillgreen::retrieval {

std::vector<Hit> rankExhaustively(std::span<const Record> records, const Request& request) {
    const std::size_t terms = request.query.terms.size();
    Totals totals;
    std::vector<Occurrences> occurrences;
    std::vector<std::size_t> recordsWith(terms);
    for (const Record& record : records) {
        const Occurrences& found = occurrences.emplace_back(occurrencesIn(record, request.query));
        totals.add(found.lengths);
        for (std::size_t term = 0; term < terms; ++term)
            recordsWith[term] += found.ofTerm[term] != Counts{} ? 1 : 0;
    }

    const Scorer scorer(totals);
    std::vector<Hit> hits;
    for (std::size_t index = 0; index < records.size(); ++index) {
        Hit hit{&records[index], 0, qualityAt(records[index], request.asOf).state};
        for (std::size_t term = 0; term < terms; ++term)
            hit.score += scorer.idf(recordsWith[term]) *
                         scorer.saturation(occurrences[index].ofTerm[term], occurrences[index].lengths);
        if (hit.score > 0 && hit.state == request.quality.value_or(hit.state) &&
            (!request.accepts || request.accepts(*hit.record)))
            hits.push_back(hit);
    }

    std::ranges::sort(hits, [&](const Hit& left, const Hit& right) {
        return request.byScoreAlone || left.state == right.state ? scoresAhead(left, right)
                                                                 : left.state > right.state;
    });
    hits.resize(std::min(hits.size(), request.limit));
    return hits;
}

} // namespace stillgreen::retrieval
