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

    /// Clamps the limit that a caller asked for to 1 to `maxLimit`. The console sets `limit` without it.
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
    bool ordersRecordsAsPages = false; ///< As in `retrieval::Request`.
    bool explain = false;
    bool suggests = true; ///< Suggest another spelling if nothing matches.
};

struct SearchResult {
    struct Match {
        retrieval::Hit hit;
        retrieval::Excerpt title;
        retrieval::Excerpt excerpt;
        std::string heading;                           ///< The heading of a page's best section.
        std::size_t line = 0;                          ///< That section's line, or 0 unless this is a page.
        std::vector<retrieval::TermScore> explanation; ///< Empty unless the query has `explain`.
    };

    SearchIndex index;
    SearchQuery query;
    std::vector<Match> matches;

    /// The best-scoring record, when its quality put it below the first match.
    std::optional<retrieval::Hit> outscoredBy;

    /// If nothing matched, the query respelled with the nearest indexed words. May be empty.
    std::string suggestion;

    /// Notes to show beside the matches.
    std::vector<std::string> remarks;
};

[[nodiscard]] Result<SearchResult> search(const SearchIndex& index, const SearchQuery& query);

/// Lists the records that pass the filters, best quality first and then newest first. The console shows this
/// before anything is typed.
[[nodiscard]] SearchResult browse(const SearchIndex& index, const SearchQuery& query);

/// Where a record is: its id, followed by `line` unless that is 0, as in `runbooks/backup.md:12`. With
/// `inFull`, a page has the full path of its file in place of its id.
[[nodiscard]] std::string placeOf(const Record& record, std::size_t line, bool inFull);

/// ` › Heading`, to follow a record's title. Empty if `heading` is empty or repeats the title.
[[nodiscard]] std::string sectionSuffix(const Record& record, const std::string& heading);

/// The JSON keys that every answer gives for a record: its kind, its file, its quality and its age.
[[nodiscard]] Json standingJson(const Record& record, Instant asOf);

[[nodiscard]] Report report(const SearchResult& result);

} // namespace stillgreen
