#pragma once

#include "retrieval/segment.h"

#include <memory>

namespace stillgreen::retrieval {

/// An immutable view of indexed records, which it keeps alive. A cheap value that any thread may
/// search. It knows no instant: quality is applied when it is searched.
class Index {
public:
    using Records = std::shared_ptr<const std::vector<Record>>;

    /// A view with these records as well. It shares all that this one has built, and those who hold
    /// this one see no change.
    [[nodiscard]] Index with(Records records) const;

    std::span<const std::shared_ptr<const Segment>> segments() const { return segments_; }
    const Totals& totals() const { return totals_; }
    std::size_t recordsWith(std::string_view term) const;

    /// The memory that it takes, without the records.
    std::size_t bytes() const;

private:
    std::vector<Records> owners_;
    std::vector<std::shared_ptr<const Segment>> segments_;
    Totals totals_;
};

} // namespace stillgreen::retrieval
