#include "retrieval/index.h"

namespace stillgreen::retrieval {

Index Index::with(Records records) const {
    Index grown = *this;
    for (std::span<const Record> rest = *records; !rest.empty();) {
        const std::size_t count = std::min(rest.size(), Segment::maxRecords);
        const Totals& added =
            grown.segments_.emplace_back(std::make_shared<const Segment>(rest.first(count)))->totals();
        grown.totals_.records += added.records;
        for (std::size_t field = 0; field < fieldCount; ++field)
            grown.totals_.tokens[field] += added.tokens[field];
        rest = rest.subspan(count);
    }
    grown.owners_.push_back(std::move(records));
    return grown;
}

Index Index::without(std::span<const Record* const> records) const {
    auto removed = removed_ ? *removed_ : std::unordered_set<const Record*>();
    auto copies = std::make_shared<std::vector<Record>>();
    for (const Record* record : records)
        if (removed.insert(record).second)
            copies->push_back(*record);
    const Index before = removedCopies_ ? *removedCopies_ : Index();

    Index shrunk = *this;
    shrunk.removed_ = std::make_shared<const decltype(removed)>(std::move(removed));
    shrunk.removedCopies_ = std::make_shared<const Index>(before.with(copies));
    shrunk.totals_.records -= copies->size();
    for (std::size_t field = 0; field < fieldCount; ++field)
        shrunk.totals_.tokens[field] -=
            shrunk.removedCopies_->totals_.tokens[field] - before.totals_.tokens[field];
    return shrunk;
}

std::size_t Index::recordsWith(std::string_view term) const {
    std::size_t count = 0;
    for (const auto& segment : segments_)
        count += segment->postings(term).places.size();
    return count - (removedCopies_ ? removedCopies_->recordsWith(term) : 0);
}

std::size_t Index::bytes() const {
    std::size_t sum = 0;
    for (const auto& segment : segments_)
        sum += segment->bytes();
    return sum;
}

} // namespace stillgreen::retrieval
