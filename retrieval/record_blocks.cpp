#include "retrieval/record_blocks.h"

#include "retrieval/packing.h"

#include <zstd.h>

#include <algorithm>

namespace stillgreen::retrieval {

void RecordBlocks::store(std::span<const Record> records) {
    constexpr std::size_t blockBytes = 16 << 10;
    constexpr int level = 1;
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context)
        throw std::bad_alloc();
    std::string buffer;
    for (std::size_t next = 0; next < records.size();) {
        firstRecords_.items.push_back(static_cast<std::uint32_t>(next));
        std::vector<std::string> block;
        for (std::size_t bytes = 0; bytes < blockBytes && next < records.size(); ++next)
            bytes += block.emplace_back(packed(records[next])).size();
        const std::string plain = packed(block);
        buffer.resize(ZSTD_compressBound(plain.size()));
        const std::size_t size =
            ZSTD_compressCCtx(context.get(), buffer.data(), buffer.size(), plain.data(), plain.size(), level);
        if (ZSTD_isError(size) != 0)
            throw std::bad_alloc();
        compressed_.add({buffer.data(), size});
    }
    compressed_.text.items.shrink_to_fit();
}

Record RecordBlocks::read(std::size_t number) const {
    const std::scoped_lock lock(reading_);
    if (number < openFirst_ || number >= openFirst_ + openRecords_.size()) {
        const std::span<const std::uint32_t> firsts = firstRecords_.slice(0, firstRecords_.size());
        const std::size_t block = std::ranges::upper_bound(firsts, number) - firsts.begin() - 1;
        const std::string_view bytes = compressed_[block];
        std::string plain(ZSTD_getFrameContentSize(bytes.data(), bytes.size()), '\0');
        // The bytes have passed their checksum, so only a lack of memory can fail.
        if (ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != plain.size())
            throw std::bad_alloc();
        openRecords_ = unpacked<std::vector<std::string>>(plain);
        openFirst_ = firsts[block];
    }
    return unpacked<Record>(openRecords_[number - openFirst_]);
}

} // namespace stillgreen::retrieval
