#pragma once

#include "retrieval/index.h"
#include "retrieval/query.h"
#include "retrieval/top_k.h"

#include <functional>

namespace stillgreen::retrieval {

struct Request {
    Query query;
    Instant asOf; ///< At which each record's quality is judged.
    std::size_t limit = 0;

    /// Filters. They leave the scores alone: those always reflect the whole collection.
    std::optional<QualityState> quality;
    std::function<bool(const Record&)> accepts;

    /// Ignore quality in the order, to see what freshness changed.
    bool byScoreAlone = false;
};

/// The records with a score above zero: by quality, then as `scoresAhead` says. So a stale record
/// is never hidden, and never leads a current one.
[[nodiscard]] std::vector<Hit> rank(const Index& index, const Request& request);

/// The definition of what `rank` returns: it reads and scores every record.
[[nodiscard]] std::vector<Hit> rankExhaustively(std::span<const Record> records, const Request& request);

struct TermScore {
    std::string term;
    double idf = 0;
    Counts counts{};
    PerField<double> scores{}; ///< The term's score, shared out by each field's part in its frequency.
    double score = 0;
};

/// A record's score term by term, for the terms that it has.
[[nodiscard]] std::vector<TermScore> explain(const Index& index, const Query& query, const Record& record);

} // namespace stillgreen::retrieval
