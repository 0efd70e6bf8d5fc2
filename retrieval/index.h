#pragma once

#include "retrieval/segment.h"

#include <memory>
#include <unordered_set>

namespace stillgreen::retrieval {

/// An immutable view of indexed records, which it keeps alive. A cheap value that any thread may
/// search. It knows no instant: quality is applied when it is searched.
class Index {
public:
    using Records = std::shared_ptr<const std::vector<Record>>;

    /// A view with these records as well. It shares all that this one has built, and those who hold
    /// this one see no change.
    [[nodiscard]] Index with(Records records) const;

    /// A view without these records, which this one has to hold. It scores as though they had never
    /// been indexed. Its cost follows their number, and not that of the records that stay.
    [[nodiscard]] Index without(std::span<const Record* const> records) const;

    /// False for a record of a segment that has been taken out of this view.
    bool holds(const Record& record) const { return !removed_ || !removed_->contains(&record); }

    std::span<const std::shared_ptr<const Segment>> segments() const { return segments_; }
    const Totals& totals() const { return totals_; }
    std::size_t recordsWith(std::string_view term) const;

    /// The memory that it takes, without the records.
    std::size_t bytes() const;

private:
    std::vector<Records> owners_;
    std::vector<std::shared_ptr<const Segment>> segments_;
    Totals totals_;
    std::shared_ptr<const std::unordered_set<const Record*>> removed_;
    /// Copies of the removed records, indexed only so that their terms can be subtracted.
    std::shared_ptr<const Index> removedCopies_;
};

} // namespace stillgreen::retrieval
