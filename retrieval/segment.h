#pragma once

#include "core/evidence/quality.h"
#include "retrieval/bm25f.h"
#include "retrieval/record_blocks.h"
#include "retrieval/term_table.h"

#include <functional>
#include <map>
#include <span>

namespace stillgreen::retrieval {

using Records = std::shared_ptr<const std::vector<Record>>;

/// A label is a term that no query can contain, used to find records again when their source changes. A run
/// is labelled with its lane, and a document with its id and its path.
[[nodiscard]] std::string laneLabel(std::string_view lane);
[[nodiscard]] std::string documentLabel(std::string_view id);
[[nodiscard]] std::string pathLabel(std::string_view path);

/// Orders records of equal score: by case-folded title, then id, then folder.
[[nodiscard]] std::string sortKeyOf(const Record& record);

/// An inverted index of up to 65,536 records. It is immutable, and any thread may use it. A segment that was
/// opened from a file reads it on demand, and may throw Damaged.
///
/// Records are grouped in windows of 256. A term has a block for each window in which it occurs, and the
/// block stores the term's greatest score there. A posting is one byte for the record's place in the window,
/// and an index into a table of per-field counts. The commonest counts come first, so that index nearly
/// always fits one byte too.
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
        const Column<Counts>* countTable = nullptr;

        const Counts& counts(std::size_t posting) const {
            std::size_t code = 0;
            for (std::size_t byte = 0; byte < codeBytes; ++byte)
                code = code << 8U | codes[posting * codeBytes + byte];
            return (*countTable)[code];
        }

        /// Calls `visit` with the number of each record.
        void forEachRecord(auto visit) const {
            const std::uint8_t* place = places.data();
            for (const Block& block : blocks)
                for (std::size_t left = block.postings(); left > 0; --left)
                    visit(block.window * windowSize + *place++);
        }
    };

    /// All that ranking needs of a record, so that only the hits have to be read.
    struct Entry {
        Counts lengths{};
        RecordKind kind = RecordKind::Written;
        Validity validity;
        Instant updatedAt;

        /// Whether the record existed at `instant`. A run has no record until it has ended, nor a note until
        /// it is written.
        bool existsAt(Instant instant) const { return !Record::isOfLane(kind) || updatedAt <= instant; }
    };

    /// Indexes `records`, which must lie within `owner`. With no owner, the segment keeps a compressed copy.
    Segment(Records owner, std::span<const Record> records);
    explicit Segment(const std::shared_ptr<const Archive>& archive);

    /// Writes the segment to an Archive at `path`. False on failure.
    [[nodiscard]] bool save(const std::string& path) const;

    bool isOpenedFromFile() const { return isOpenedFromFile_; }
    /// A number that is unique to this segment, and survives saving and reopening.
    std::uint64_t identity() const { return header_[0].identity; }
    /// The statistics of this segment alone, from which the blocks' ceilings were computed.
    const Totals& totals() const { return header_[0].totals; }
    std::size_t size() const { return entries_.size(); }

    /// The record at `number`. The reference is valid as long as the segment.
    const Record& record(std::size_t number) const;
    /// Unlike `record`, these two keep nothing in memory, so they suit a pass over many records.
    Record copyOfRecord(std::size_t number) const;
    bool recordPasses(std::size_t number, const std::function<bool(const Record&)>& test) const;
    const Entry& entry(std::size_t number) const { return entries_[number]; }
    std::string_view sortKey(std::size_t number) const { return sortKeys_[number]; }
    std::string_view id(std::size_t number) const;

    const TermTable& terms() const { return terms_; }
    /// The postings of `term`. Empty if no record has it.
    Postings postings(std::string_view term) const;

    /// The memory used by the segment, not counting the records.
    std::size_t bytes() const;

private:
    class Builder;

    /// Where a term's data begins in each array. It ends where the next term's begins.
    struct Offsets {
        std::uint32_t blocks = 0;
        std::uint32_t places = 0;
        std::uint32_t codes = 0;
    };

    struct Header {
        std::uint64_t identity = 0;
        Totals totals;
    };

    /// Visits every Column except those of the packed records.
    static void forEachColumn(auto& segment, auto visit);

    Column<Header> header_;
    Column<Entry> entries_;
    Texts sortKeys_;

    TermTable terms_;
    Column<Offsets> offsets_;
    Column<Block> blocks_;
    Column<std::uint8_t> places_;
    Column<std::uint8_t> codes_;
    Column<Counts> countTable_;

    // The records are either shared with their owner, or compressed and unpacked as they are asked for.
    Records owner_;
    std::span<const Record> records_;
    RecordBlocks packedRecords_;
    bool isOpenedFromFile_ = false;
    mutable std::mutex unpacking_;
    mutable std::map<std::size_t, Record> unpacked_;
};

} // namespace stillgreen::retrieval
