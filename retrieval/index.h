#pragma once

#include "retrieval/segment.h"

#include <bitset>
#include <functional>

namespace stillgreen::retrieval {

/// Where a record lies in an index, which has to outlive this.
struct Place {
    const Segment* segment = nullptr;
    std::size_t number = 0;

    const Record& record() const { return segment->record(number); }
    const Segment::Entry& entry() const { return segment->entry(number); }
    std::string_view id() const { return segment->id(number); }
};

/// An immutable view of indexed records, which it keeps alive. A cheap value that any thread may
/// search. It knows no instant: quality is applied when it is searched. However it came to hold its
/// records, it gives them the same scores.
class Index {
public:
    using Removed = std::bitset<Segment::maxRecords>;

    /// A segment, less the records that have been taken out of it.
    struct Part {
        std::shared_ptr<const Segment> segment;
        std::shared_ptr<const Removed> removed; ///< Null if there are none.
        Totals totals;                          ///< Of those that are left.

        bool holds(std::size_t number) const { return !removed || !(*removed)[number]; }
    };

    Index() = default;
    explicit Index(std::vector<Part> parts);

    /// A view with these records as well. It shares all that this one has built, and those who hold
    /// this one see no change.
    [[nodiscard]] Index with(const Records& records) const;
    [[nodiscard]] Index with(const Index& other) const;

    /// A view with `fresh` in place of the records at `old`. Those that are the same in both stay where they
    /// are, so its cost follows what differs. Small and mostly empty segments are merged on the way.
    [[nodiscard]] Index replacing(std::span<const Place> old, std::vector<Record> fresh) const;

    std::span<const Part> parts() const { return parts_; }
    const Totals& totals() const { return totals_; }

    std::size_t recordsWith(std::string_view term) const;
    /// Adds the places of the records that have a term or a label.
    void find(std::string_view term, std::vector<Place>& places) const;
    void forEach(const std::function<void(const Place&)>& visit) const;

    /// The memory that it takes, without the records.
    std::size_t bytes() const;

private:
    std::vector<Part> parts_;
    Totals totals_;
};

} // namespace stillgreen::retrieval
