#pragma once

#include "retrieval/index.h"
#include "retrieval/query.h"

#include <functional>

/// Full-text search over records. Text is split into tokens (tokens.h), indexed in immutable segments
/// (segment.h, index.h) and scored by BM25F (bm25f.h). `rank` finds the best hits while skipping records that
/// cannot be among them (max_score.h), and tests/retrieval/exhaustive.h defines what it has to return.
///
/// Any number of threads may search one Index at once.
namespace stillgreen::retrieval {

struct Hit {
    const Record* record = nullptr;
    double score = 0;
    QualityState state = QualityState::Invalid;

    bool operator==(const Hit&) const = default;
};

struct Request {
    Query query;
    Instant asOf; ///< The instant at which each record's quality is judged.
    std::size_t limit = 0;

    /// `quality` and `accepts` filter the hits. They do not change scores, which always reflect the whole
    /// collection.
    std::optional<QualityState> quality;
    std::function<bool(const Record&)> accepts;

    /// Ignore quality in the order, to see what freshness changed.
    bool byScoreAlone = false;
    /// Let a stale written record lead the current ones that do not answer the query, as a stale page does.
    bool ordersRecordsAsPages = false;
};

/// The best records with a score above zero, ordered by tier of quality, then score, then sort key. So a
/// stale written record never ranks above a current one. Stale prose may, as freshness.h says.
[[nodiscard]] std::vector<Hit> rank(const Index& index, const Request& request);

[[nodiscard]] std::vector<double> idfsOf(const Query& query, const Index& index);

struct TermScore {
    std::string term;
    double idf = 0;
    double weight = 0; ///< The term's weight in the query.
    Counts counts{};
    /// The term's score, split among the fields by their shares of its frequency.
    PerField<double> scores{};
    double score = 0;
};

/// A record's score term by term, for the terms that it has.
[[nodiscard]] std::vector<TermScore> explain(const Index& index, const Query& query, const Record& record);

/// The query with each word that matches nothing replaced by the nearest indexed word. Empty if no word could
/// be replaced.
[[nodiscard]] std::string respelled(const Index& index, const Query& query);

} // namespace stillgreen::retrieval
