#include "retrieval/segment.h"

#include "retrieval/tokens.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace stillgreen::retrieval {

/// Reads each record's terms, then turns that inside out with a counting sort.
class Segment::Builder {
public:
    explicit Builder(Segment& segment) : segment_(segment) {}

    void build() {
        segment_.lengths_.reserve(segment_.records_.size());
        segment_.validities_.reserve(segment_.records_.size());
        for (const Record& record : segment_.records_)
            read(record);
        numberCountsByUse();
        allot();
        fill();
    }

private:
    struct Entry {
        std::uint32_t term = 0;
        std::uint32_t code = 0;
    };

    struct TermState {
        std::uint32_t lastRecord = ~std::uint32_t{0};
        std::uint32_t position = 0; ///< Among that record's terms.
        std::uint32_t postings = 0;
        std::uint32_t blocks = 0;
        std::uint32_t codeBytes = 1;
    };

    void read(const Record& record) {
        const auto number = static_cast<std::uint32_t>(segment_.lengths_.size());
        Counts lengths{};
        inRecord_.clear();
        std::size_t field = 0;
        const std::function<void(const Token&)> count = [&](const Token& token) {
            ++lengths[field];
            ++countsOf(segment_.terms_.add(token.term), number)[field];
        };
        forEachText(record, [&](std::size_t textField, std::string_view text) {
            field = textField;
            tokenise(text, count);
        });

        for (const auto& [term, counts] : inRecord_)
            entries_.push_back({term, codeOf(counts)});
        recordEnds_.push_back(entries_.size());
        segment_.lengths_.push_back(lengths);
        segment_.validities_.push_back(validityOf(record));
        segment_.totals_.add(lengths);
    }

    Counts& countsOf(std::uint32_t term, std::uint32_t record) {
        if (term == states_.size())
            states_.emplace_back();
        TermState& state = states_[term];
        if (state.lastRecord != record) {
            state.blocks += state.lastRecord / windowSize != record / windowSize ? 1 : 0;
            ++state.postings;
            state.lastRecord = record;
            state.position = static_cast<std::uint32_t>(inRecord_.size());
            inRecord_.emplace_back(term, Counts{});
        }
        return inRecord_[state.position].second;
    }

    std::uint32_t codeOf(const Counts& counts) {
        const std::uint32_t code =
            distinctCounts_.add({reinterpret_cast<const char*>(counts.data()), sizeof counts});
        if (code == uses_.size()) {
            uses_.push_back(0);
            segment_.countTable_.push_back(counts);
        }
        ++uses_[code];
        return code;
    }

    void numberCountsByUse() {
        std::vector<std::uint32_t> byUse(uses_.size());
        std::iota(byUse.begin(), byUse.end(), 0);
        std::ranges::stable_sort(byUse, std::ranges::greater{},
                                 [&](std::uint32_t code) { return uses_[code]; });
        std::vector<std::uint32_t> renumbered(byUse.size());
        const std::vector<Counts> firstSeen = segment_.countTable_;
        for (std::uint32_t rank = 0; rank < byUse.size(); ++rank) {
            renumbered[byUse[rank]] = rank;
            segment_.countTable_[rank] = firstSeen[byUse[rank]];
        }
        for (Entry& entry : entries_) {
            entry.code = renumbered[entry.code];
            if (const std::uint32_t bytes = (std::bit_width(entry.code) + 7) / 8; bytes > 1)
                states_[entry.term].codeBytes = std::max(states_[entry.term].codeBytes, bytes);
        }
    }

    void allot() {
        Offsets next;
        segment_.offsets_.reserve(states_.size() + 1);
        for (const TermState& state : states_) {
            segment_.offsets_.push_back(next);
            next = {next.blocks + state.blocks, next.places + state.postings,
                    next.codes + state.postings * state.codeBytes};
        }
        segment_.offsets_.push_back(next);
        segment_.blocks_.resize(next.blocks);
        segment_.places_.resize(next.places);
        segment_.codes_.resize(next.codes);
    }

    void fill() {
        const Scorer scorer(segment_.totals_);
        std::vector<Offsets> cursors = segment_.offsets_;
        for (std::size_t record = 0, position = 0; record < recordEnds_.size(); ++record) {
            const auto window = static_cast<std::uint8_t>(record / windowSize);
            for (; position < recordEnds_[record]; ++position) {
                const auto [term, code] = entries_[position];
                Offsets& cursor = cursors[term];
                if (cursor.blocks == segment_.offsets_[term].blocks ||
                    segment_.blocks_[cursor.blocks - 1].window != window)
                    segment_.blocks_[cursor.blocks++].window = window;
                else
                    ++segment_.blocks_[cursor.blocks - 1].lastPosting;

                const double saturation =
                    scorer.saturation(segment_.countTable_[code], segment_.lengths_[record]);
                std::uint16_t& ceiling = segment_.blocks_[cursor.blocks - 1].ceiling;
                ceiling = std::max(ceiling, static_cast<std::uint16_t>(saturation * 65535 + 1));
                segment_.places_[cursor.places++] = static_cast<std::uint8_t>(record % windowSize);
                for (std::uint32_t byte = states_[term].codeBytes; byte > 0; --byte)
                    segment_.codes_[cursor.codes++] = static_cast<std::uint8_t>(code >> (8 * (byte - 1)));
            }
        }
    }

    Segment& segment_;
    std::vector<TermState> states_;
    std::vector<std::pair<std::uint32_t, Counts>> inRecord_;
    std::vector<Entry> entries_;
    std::vector<std::size_t> recordEnds_;
    TermTable distinctCounts_;
    std::vector<std::size_t> uses_;
};

Segment::Segment(std::span<const Record> records) : records_(records) {
    Builder(*this).build();
}

Segment::Postings Segment::postings(std::string_view term) const {
    const auto number = terms_.find(term);
    if (!number)
        return {};
    const Offsets& begin = offsets_[*number];
    const Offsets& end = offsets_[*number + 1];
    const std::size_t count = end.places - begin.places;
    return {std::span(blocks_).subspan(begin.blocks, end.blocks - begin.blocks),
            std::span(places_).subspan(begin.places, count), &codes_[begin.codes],
            (end.codes - begin.codes) / count, countTable_.data()};
}

std::size_t Segment::bytes() const {
    const auto sizeOf = [](const auto& items) { return items.capacity() * sizeof(items.front()); };
    return terms_.bytes() + sizeOf(lengths_) + sizeOf(validities_) + sizeOf(offsets_) + sizeOf(blocks_) +
           sizeOf(places_) + sizeOf(codes_) + sizeOf(countTable_);
}

} // namespace stillgreen::retrieval
