#include "tests/retrieval/exhaustive.h"

#include <algorithm>

namespace stillgreen::retrieval {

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
    hits.resize(std::min(hits.size(), request.limit));
    return hits;
}

} // namespace stillgreen::retrieval
