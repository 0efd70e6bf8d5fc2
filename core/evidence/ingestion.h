#pragma once

#include "core/evidence/record.h"

namespace stillgreen {

/// Which file a record came from. It holds no clock time, so the same file gives the same receipt.
struct IngestionReceipt {
    std::string documentPath; ///< Relative to the folder.
    std::string contentSha256;
    std::size_t byteLength = 0;

    bool operator==(const IngestionReceipt&) const = default;
};

struct IngestedRecord {
    Record record;
    IngestionReceipt receipt;

    bool operator==(const IngestedRecord&) const = default;
};

} // namespace stillgreen
