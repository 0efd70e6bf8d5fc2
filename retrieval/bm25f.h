#pragma once

#include "core/evidence/record.h"
#include "core/markdown/outline.h"

#include <cmath>
#include <cstdint>

/// The BM25F score. Every searcher computes it with these functions and adds the terms in the query's order,
/// so that all agree to the last bit and break ties alike.
///
/// A written record is scored exactly as the snapshot format defines. Pages, runs and notes are called prose
/// here. People search prose with questions, so it is also matched by stems and compounds, and has its own
/// k1.
namespace stillgreen::retrieval {

enum class Field { Title, Tags, Summary, Content, Claims, FileName };

constexpr auto namesOf(Field /*tag*/) {
    return nameList("title", "tags", "summary", "content", "claims", "file");
}

inline constexpr std::size_t fieldCount = allNames<Field>.size();

template <class Value>
using PerField = std::array<Value, fieldCount>;

/// A count for each field: of one term's occurrences in a record, or of all the record's indexed tokens.
using Counts = PerField<std::uint32_t>;

inline constexpr std::size_t kindCount = allNames<RecordKind>.size();

template <class Value>
using PerKind = std::array<Value, kindCount>;

inline constexpr PerField<double> fieldWeights{5, 4, 3, 1, 1, 5};
inline constexpr double k1 = 1.2;
/// With `k1`, two passing mentions of a word are worth most of a title. A greater value tells a page that is
/// about the word from one that mentions it.
inline constexpr double proseK1 = 4;
inline constexpr double b = 0.75;

constexpr bool isProse(RecordKind kind) {
    return kind != RecordKind::Written;
}

/// The name of the page at `path`, without extensions. An index or README has the name of its folder.
[[nodiscard]] std::string_view fileNameOf(std::string_view path);

/// Calls `visit` with each text of `record`, and its field's position. A page's texts last only for the call.
template <class Visit>
void forEachText(const Record& record, Visit visit) {
    const auto in = [](Field field) { return static_cast<std::size_t>(field); };
    visit(in(Field::Title), record.title);
    for (const std::string& tag : record.tags)
        visit(in(Field::Tags), tag);
    visit(in(Field::Summary), record.summary);
    if (record.isPage()) {
        visit(in(Field::FileName), fileNameOf(record.id));
        for (const markdown::Section& section : markdown::outlineOf(record.content).sections) {
            visit(in(Field::Content), section.heading);
            visit(in(Field::Content), section.text);
        }
    } else {
        visit(in(Field::Content), record.content);
    }
    for (const Claim& claim : record.claims)
        visit(in(Field::Claims), claim.text);
}

/// The statistics of a collection that the score needs. Lengths are averaged within each kind of record, so
/// that a ledger's many short runs do not make every page seem long.
struct Totals {
    std::size_t records = 0;
    PerKind<std::size_t> recordsOfKind{};
    PerKind<PerField<std::uint64_t>> tokens{};

    double meanLength(std::size_t kind, std::size_t field) const {
        if (tokens[kind][field] == 0)
            return 1;
        return static_cast<double>(tokens[kind][field]) / static_cast<double>(recordsOfKind[kind]);
    }

    std::size_t writtenRecords() const {
        return recordsOfKind[static_cast<std::size_t>(RecordKind::Written)];
    }

    void add(const Counts& lengths, RecordKind kind);
    void remove(const Counts& lengths, RecordKind kind);
    void add(const Totals& other);
};

class Scorer {
public:
    explicit Scorer(const Totals& totals);

    double idf(std::size_t recordsWithTerm) const {
        const auto frequency = static_cast<double>(recordsWithTerm);
        return std::log(1 + (records_ - frequency + 0.5) / (frequency + 0.5));
    }

    /// One field's contribution to a term's weighted frequency.
    double frequency(std::size_t field, std::uint32_t count, std::uint32_t length, RecordKind kind) const {
        return fieldWeights[field] * count /
               (1 - b + slopes_[static_cast<std::size_t>(kind)][field] * length);
    }

    /// `tf / (k1 + tf)`, which is below 1. A term's score is this times its idf and its weight in the query.
    double saturation(const Counts& counts, const Counts& lengths, RecordKind kind) const {
        double sum = 0;
        for (std::size_t field = 0; field < fieldCount; ++field)
            sum += frequency(field, counts[field], lengths[field], kind);
        return sum / ((isProse(kind) ? proseK1 : k1) + sum);
    }

private:
    double records_;
    PerKind<PerField<double>> slopes_{};
};

} // namespace stillgreen::retrieval
