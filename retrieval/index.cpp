#include "retrieval/index.h"

#include "core/base/parallel.h"

#include <ranges>
#include <unordered_map>

namespace stillgreen::retrieval {
namespace {

/// From this many records on, a segment is worth a thread of its own, and is not merged with others.
constexpr std::size_t manyRecords = 2048;

Index::Part lessened(Index::Part part, std::span<const Place> places) {
    std::shared_ptr<Index::Removed> removed;
    for (const Place& place : places) {
        if (place.segment != part.segment.get() || !part.holds(place.number))
            continue;
        if (!removed)
            part.removed = removed =
                std::make_shared<Index::Removed>(part.removed ? *part.removed : Index::Removed());
        removed->set(place.number);
        part.totals.remove(place.entry().lengths, place.entry().kind);
    }
    return part;
}

} // namespace

Index::Index(std::vector<Part> parts) : parts_(std::move(parts)) {
    for (const Part& part : parts_)
        totals_.add(part.totals);
}

Index Index::with(const Records& records) const {
    return with(records, *records);
}

Index Index::with(const Records& owner, std::span<const Record> records) const {
    const std::size_t count = records.size();
    std::vector<Part> added(count < 2 * manyRecords
                                ? std::min<std::size_t>(count, 1)
                                : std::max<std::size_t>(2, (count - 1) / Segment::maxRecords + 1));
    inParallel(added.size(), 1, [&](std::size_t part) {
        const std::size_t first = count * part / added.size();
        const std::size_t end = count * (part + 1) / added.size();
        added[part].segment = std::make_shared<const Segment>(owner, records.subspan(first, end - first));
        added[part].totals = added[part].segment->totals();
    });
    return with(Index(std::move(added)));
}

Index Index::with(const Index& other) const {
    std::vector<Part> parts = parts_;
    parts.insert(parts.end(), other.parts_.begin(), other.parts_.end());
    return Index(std::move(parts));
}

Index Index::replacing(std::span<const Place> old, std::vector<Record> fresh) const {
    std::unordered_multimap<std::string_view, Place> unmatched;
    for (const Place& place : old)
        unmatched.emplace(place.id(), place);
    std::erase_if(fresh, [&](const Record& record) {
        const auto same = unmatched.find(record.id);
        const bool stays = same != unmatched.end() && same->second.copyOfRecord() == record;
        if (stays)
            unmatched.erase(same);
        return stays;
    });
    std::vector<Place> gone;
    for (const auto& [id, place] : unmatched)
        gone.push_back(place);

    // Merge a segment that is mostly removed, or small and no larger than the new one. Each merge of the
    // second kind at least doubles the size, so a record is indexed again only a few times.
    std::vector<Part> kept;
    for (const Part& each : std::views::reverse(parts_)) {
        Part part = lessened(each, gone);
        const std::size_t left = part.totals.records;
        if (2 * left < part.segment->size() || (left <= fresh.size() && left < manyRecords))
            Index({part}).forEach([&](const Place& place) { fresh.push_back(place.copyOfRecord()); });
        else
            kept.insert(kept.begin(), std::move(part));
    }
    return Index(std::move(kept)).with(nullptr, fresh);
}

std::size_t Index::recordsWith(std::string_view term) const {
    std::size_t count = 0;
    for (const Part& part : parts_) {
        const Segment::Postings postings = part.segment->postings(term);
        if (part.removed)
            postings.forEachRecord([&](std::size_t number) { count += part.holds(number) ? 1 : 0; });
        else
            count += postings.places.size();
    }
    return count;
}

void Index::find(std::string_view term, std::vector<Place>& places) const {
    for (const Part& part : parts_)
        part.segment->postings(term).forEachRecord([&](std::size_t number) {
            if (part.holds(number))
                places.push_back({part.segment.get(), number});
        });
}

void Index::forEach(const std::function<void(const Place&)>& visit) const {
    for (const Part& part : parts_)
        for (std::size_t number = 0; number < part.segment->size(); ++number)
            if (part.holds(number))
                visit({part.segment.get(), number});
}

std::size_t Index::bytes() const {
    std::size_t sum = 0;
    for (const Part& part : parts_)
        sum += part.segment->bytes();
    return sum;
}

} // namespace stillgreen::retrieval
