#pragma once

#include "core/evidence/record.h"
#include "retrieval/archive.h"

namespace stillgreen::retrieval {

/// A segment's records, packed and compressed with their neighbours. A lane's runs repeat most of their text,
/// so this takes a small part of their size. Any thread may read it. Reading may throw Damaged.
class RecordBlocks {
public:
    /// Stores all the records. Call it once, before any read.
    void store(std::span<const Record> records);

    /// The record at `number`. The last block that was read is kept, so reading in order is quick.
    Record read(std::size_t number) const;

    /// Calls `visit` with each Column of `blocks`.
    static void forEachColumn(auto& blocks, auto& visit) {
        visit(blocks.compressed_.text);
        visit(blocks.compressed_.ends);
        visit(blocks.firstRecords_);
    }

private:
    Texts compressed_;
    Column<std::uint32_t> firstRecords_; ///< The number of each block's first record.

    mutable std::mutex reading_;
    mutable std::size_t openFirst_ = 0;
    mutable std::vector<std::string> openRecords_; ///< The packed records of the last block that was read.
};

} // namespace stillgreen::retrieval
