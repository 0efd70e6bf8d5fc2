#pragma once

#include "retrieval/index.h"
#include "retrieval/query.h"

#include <functional>

namespace stillgreen::retrieval {

struct Hit {
    const Record* record = nullptr;
    double score = 0;
    QualityState state = QualityState::Invalid;

    bool operator==(const Hit&) const = default;
};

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

/// The records with a score above zero: by tier, score and sort key. So a stale record
/// is never hidden, and never leads a current one.
[[nodiscard]] std::vector<Hit> rank(const Index& index, const Request& request);

/// The definition of what `rank` returns: it reads and scores every record.
[[nodiscard]] std::vector<Hit> rankExhaustively(std::span<const Record> records, const Request& request);

[[nodiscard]] std::vector<double> idfsOf(const Query& query, const Index& index);

struct TermScore {
    std::string term;
    double idf = 0;
    Counts counts{};
    PerField<double> scores{}; ///< The term's score, shared out by each field's part in its frequency.
    double score = 0;
};

/// A record's score term by term, for the terms that it has.
[[nodiscard]] std::vector<TermScore> explain(const Index& index, const Query& query, const Record& record);

/// The query with each word that matches nothing replaced by the nearest that is indexed. Empty if there is
/// none to replace.
[[nodiscard]] std::string respelled(const Index& index, const Query& query);

} // namespace stillgreen::retrieval
