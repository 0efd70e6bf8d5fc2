#pragma once

#include "retrieval/bm25f.h"

namespace stillgreen::retrieval {

/// What a search looks for. A written record matches only the words as they were typed. Prose matches mostly
/// by stems, and also by the parts and joins of compounds, and not by the words that only frame a question.
struct Query {
    struct Term {
        std::string text;
        double inRecords = 0; ///< The term's weight in a written record, from 0 to 1.
        double inProse = 0;

        double weightIn(RecordKind kind) const { return isProse(kind) ? inProse : inRecords; }
    };

    /// A word that was typed, as the positions of its two terms.
    struct Word {
        std::size_t term = 0;
        std::size_t stem = 0;
    };

    /// An occurrence of a term in a text.
    struct Match {
        std::size_t term = 0;
        std::size_t begin = 0; ///< In bytes.
        std::size_t end = 0;
    };

    std::vector<Term> terms; ///< Distinct. The typed words come first, in their order.
    std::vector<Word> words; ///< Distinct, in their order.

    /// The inverse document frequency of each term, given how many records have it. A stem counts as no rarer
    /// than its word, although it would seem so where some records are not stemmed.
    std::vector<double> idfs(const Scorer& scorer, std::vector<std::size_t> recordsWith) const;

    /// Where the terms are in a text of that field and kind of record, in order, whatever their weights.
    std::vector<Match> matchesIn(std::string_view text, Field field, RecordKind kind) const;

    /// Parses a query. Quotes and operators are plain text. A query with too many terms is refused.
    [[nodiscard]] static Result<Query> parse(std::string_view text);
};

/// How often each of a query's terms comes in a record, and how long the record is.
struct Occurrences {
    std::vector<Counts> ofTerm;
    Counts lengths{};
};

/// Counts the query's terms by reading the record, without an index.
[[nodiscard]] Occurrences occurrencesIn(const Record& record, const Query& query);

} // namespace stillgreen::retrieval
