#include "retrieval/bm25f.h"

#include "core/base/text.h"

namespace stillgreen::retrieval {

std::string_view fileNameOf(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    std::string_view name = path.substr(slash + 1);
    for (std::size_t dot = name.rfind('.');
         dot != std::string_view::npos &&
         isOneOf(asciiLower(name.substr(dot + 1)), "erb html markdown md mdx");
         dot = name.rfind('.'))
        name = name.substr(0, dot);
    if (!isOneOf(asciiLower(name), "index _index readme"))
        return name;
    const std::string_view folder = path.substr(0, slash == std::string_view::npos ? 0 : slash);
    return folder.substr(folder.rfind('/') + 1);
}

void Totals::add(const Counts& lengths, RecordKind kind) {
    ++records;
    ++recordsOfKind[static_cast<std::size_t>(kind)];
    for (std::size_t field = 0; field < fieldCount; ++field)
        tokens[static_cast<std::size_t>(kind)][field] += lengths[field];
}

void Totals::remove(const Counts& lengths, RecordKind kind) {
    --records;
    --recordsOfKind[static_cast<std::size_t>(kind)];
    for (std::size_t field = 0; field < fieldCount; ++field)
        tokens[static_cast<std::size_t>(kind)][field] -= lengths[field];
}

void Totals::add(const Totals& other) {
    records += other.records;
    for (std::size_t kind = 0; kind < kindCount; ++kind) {
        recordsOfKind[kind] += other.recordsOfKind[kind];
        for (std::size_t field = 0; field < fieldCount; ++field)
            tokens[kind][field] += other.tokens[kind][field];
    }
}

Scorer::Scorer(const Totals& totals) : records_(static_cast<double>(totals.records)) {
    for (std::size_t kind = 0; kind < kindCount; ++kind)
        for (std::size_t field = 0; field < fieldCount; ++field)
            slopes_[kind][field] = b / totals.meanLength(kind, field);
}

} // namespace stillgreen::retrieval
