#pragma once

#include "core/evidence/quality.h"
#include "retrieval/bm25f.h"
#include "retrieval/term_table.h"

#include <span>

namespace stillgreen::retrieval {

/// The postings of up to 65,536 records. Immutable. It refers to the records, which must outlive it.
///
/// Records are taken in windows of 256. A term has a block for each window that it comes in, and
/// the block knows the greatest score in it. A posting is a byte for the record's place in the
/// window, and the number of its five field counts in a table that has the commonest first, so that
/// nearly always one byte does for that too.
class Segment {
public:
    static constexpr std::size_t windowSize = 256;
    static constexpr std::size_t maxRecords = 256 * windowSize;

    struct Block {
        std::uint8_t window = 0;
        std::uint8_t lastPosting = 0;
        std::uint16_t ceiling = 0; ///< The greatest saturation, rounded up to 65,535ths.

        std::size_t postings() const { return lastPosting + std::size_t{1}; }
        double greatestSaturation() const { return ceiling / 65535.0; }
    };

    /// All of one term's postings, block after block.
    struct Postings {
        std::span<const Block> blocks;
        std::span<const std::uint8_t> places;
        const std::uint8_t* codes = nullptr;
        std::size_t codeBytes = 1;
        const Counts* countTable = nullptr;

        const Counts& counts(std::size_t posting) const {
            std::size_t code = 0;
            for (std::size_t byte = 0; byte < codeBytes; ++byte)
                code = code << 8U | codes[posting * codeBytes + byte];
            return countTable[code];
        }
    };

    explicit Segment(std::span<const Record> records);

    std::span<const Record> records() const { return records_; }
    const Counts& lengths(std::size_t record) const { return lengths_[record]; }
    const Validity& validity(std::size_t record) const { return validities_[record]; }

    /// Its own, by which the blocks' ceilings were worked out.
    const Totals& totals() const { return totals_; }

    /// Empty if no record has the term.
    Postings postings(std::string_view term) const;

    /// The memory that it takes, without the records.
    std::size_t bytes() const;

private:
    class Builder;

    /// Where a term's data begins in each array. It ends where the next term's begins.
    struct Offsets {
        std::uint32_t blocks = 0;
        std::uint32_t places = 0;
        std::uint32_t codes = 0;
    };

    std::span<const Record> records_;
    std::vector<Counts> lengths_;
    std::vector<Validity> validities_;
    Totals totals_;

    TermTable terms_;
    std::vector<Offsets> offsets_;
    std::vector<Block> blocks_;
    std::vector<std::uint8_t> places_;
    std::vector<std::uint8_t> codes_;
    std::vector<Counts> countTable_;
};

} // namespace stillgreen::retrieval
