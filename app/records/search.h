#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/search_index.h"
#include "retrieval/excerpt.h"
#include "retrieval/ranking.h"

namespace stillgreen {

struct SearchQuery {
    static constexpr std::size_t defaultLimit = 5;
    static constexpr std::size_t maxLimit = 20;

    /// The limit for a caller that is not the console, whatever it asked for.
    static std::size_t boundedLimit(std::optional<std::int64_t> asked);

    std::string text;
    Times times;
    std::size_t limit = defaultLimit;

    /// Each filter that is set must hold. Tags and owners match in any case.
    std::optional<QualityState> quality;
    std::vector<std::string> tags;
    std::string owner;
    std::string lane;

    bool byScoreAlone = false;
    bool explain = false;
    bool suggests = true; ///< Another spelling, if nothing matches.
};

struct SearchResult {
    struct Match {
        retrieval::Hit hit;
        retrieval::Excerpt title;
        retrieval::Excerpt excerpt;
        std::string heading;                           ///< Of a page's best section.
        std::size_t line = 0;                          ///< Of that section. 0 unless it is a page.
        std::vector<retrieval::TermScore> explanation; ///< If it was asked for.
    };

    SearchIndex index;
    SearchQuery query;
    std::vector<Match> matches;

    /// The best-scoring record, when its quality put it below the first match.
    std::optional<retrieval::Hit> outscoredBy;

    /// With no match: the query in the nearest spelling that is indexed, if there is one.
    std::string suggestion;

    /// What the reader should be told beside the matches.
    std::vector<std::string> remarks;
};

[[nodiscard]] Result<SearchResult> search(const SearchIndex& index, const SearchQuery& query);

/// For a console with nothing typed yet: the records that pass the filters, by quality, newest first.
[[nodiscard]] SearchResult browse(const SearchIndex& index, const SearchQuery& query);

/// `runbooks/backup.md:12`, and in `inFull` with its folder before it. Any other record has its id.
[[nodiscard]] std::string placeOf(const Record& record, std::size_t line, bool inFull);

/// The keys by which every answer tells of a record: what it is, where, and how fresh.
[[nodiscard]] Json standingJson(const Record& record, Instant asOf);

[[nodiscard]] Report report(const SearchResult& result);

} // namespace stillgreen
