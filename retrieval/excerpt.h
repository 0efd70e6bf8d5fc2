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

/// The passage of `text`, about a line or two long, with the most of the query's terms.
[[nodiscard]] Excerpt excerptOf(std::string_view text, const Query& query);

/// The best passage of a record's summary, content and claims; if they have none, of its title or tags.
[[nodiscard]] Excerpt excerptOf(const Record& record, const Query& query);

} // namespace stillgreen::retrieval
