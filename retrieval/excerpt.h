#pragma once

#include "retrieval/query.h"

namespace stillgreen::retrieval {

/// Text on one line, and where in it the query's terms are.
struct Excerpt {
    struct Mark {
        std::size_t begin = 0; ///< In bytes.
        std::size_t end = 0;
    };

    std::string text;
    std::vector<Mark> marks; ///< In order, and apart.
};

[[nodiscard]] Excerpt titleOf(const Record& record, const Query& query);

/// The passage, about a line or two long, with the most of the query's terms: of a record's summary, content
/// and claims, or if they have none, of its title or tags. Not for a page.
[[nodiscard]] Excerpt excerptOf(const Record& record, const Query& query);

struct SectionExcerpt {
    std::string heading;  ///< Empty for what comes before the first.
    std::size_t line = 0; ///< In the file, of the heading.
    Excerpt excerpt;
};

/// The section of a page that answers best, and the best passage in it. `idfs` are those of the query's
/// terms.
[[nodiscard]] SectionExcerpt bestSectionOf(const Record& page, const Query& query,
                                           std::span<const double> idfs);

} // namespace stillgreen::retrieval
