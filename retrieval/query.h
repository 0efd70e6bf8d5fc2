#pragma once

#include "retrieval/bm25f.h"

namespace stillgreen::retrieval {

/// The distinct terms of a query, in the order in which they were written.
struct Query {
    std::vector<std::string> terms;

    /// Quotes and operators are plain text. A query with too many terms is refused.
    [[nodiscard]] static Result<Query> parse(std::string_view text);
};

/// How often each of a query's terms comes in a record, and how long the record is.
struct Occurrences {
    std::vector<Counts> ofTerm;
    Counts lengths{};
};

/// By reading the record, with no index.
[[nodiscard]] Occurrences occurrencesIn(const Record& record, const Query& query);

} // namespace stillgreen::retrieval
