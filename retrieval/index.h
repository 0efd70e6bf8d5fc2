#pragma once

#include "retrieval/segment.h"

#include <bitset>
#include <functional>

namespace stillgreen::retrieval {

/// The position of a record in an index. The index must outlive it.
struct Place {
    const Segment* segment = nullptr;
    std::size_t number = 0;

    const Record& record() const { return segment->record(number); }
    Record copyOfRecord() const { return segment->copyOfRecord(number); }
    bool passes(const std::function<bool(const Record&)>& test) const {
        return segment->recordPasses(number, test);
    }
    const Segment::Entry& entry() const { return segment->entry(number); }
    std::string_view id() const { return segment->id(number); }
};

/// An immutable search index, made of shared segments, that keeps its records alive. It is cheap to copy, and
/// any thread may search it. It does not depend on the time, since quality is applied at search time. Scores
/// depend only on the current records, and not on the history of changes.
class Index {
public:
    using Removed = std::bitset<Segment::maxRecords>;

    /// A segment, less the records that have been taken out of it.
    struct Part {
        std::shared_ptr<const Segment> segment;
        std::shared_ptr<const Removed> removed; ///< Null if no record has been removed.
        Totals totals;                          ///< Statistics of the records that remain.

        bool holds(std::size_t number) const { return !removed || !(*removed)[number]; }
    };

    Index() = default;
    explicit Index(std::vector<Part> parts);

    /// A new index that also has `records`. It shares this one's segments, and this one is unchanged.
    [[nodiscard]] Index with(const Records& records) const;
    [[nodiscard]] Index with(const Index& other) const;

    /// A new index with `fresh` in place of the records at `old`. Unchanged records are not indexed again, so
    /// the cost follows what differs. Small and mostly empty segments are merged along the way.
    [[nodiscard]] Index replacing(std::span<const Place> old, std::vector<Record> fresh) const;

    std::span<const Part> parts() const { return parts_; }
    const Totals& totals() const { return totals_; }

    std::size_t recordsWith(std::string_view term) const;
    /// Appends to `places` the records that have `term`, which may be a label.
    void find(std::string_view term, std::vector<Place>& places) const;
    void forEach(const std::function<void(const Place&)>& visit) const;

    /// The memory used by the index, not counting the records.
    std::size_t bytes() const;

private:
    /// `owner` is as for a Segment.
    Index with(const Records& owner, std::span<const Record> records) const;

    std::vector<Part> parts_;
    Totals totals_;
};

} // namespace stillgreen::retrieval
