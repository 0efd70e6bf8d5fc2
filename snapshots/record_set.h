#pragma once

#include "core/evidence/record.h"

namespace stillgreen {

namespace json {
class Value;
}

/// Records from one place, with ids that differ, and whatever there could not be read as one.
struct RecordSet {
    std::vector<Record> records;
    std::vector<MalformedRecord> malformed;
    std::vector<std::string> notes; ///< What was skipped or ignored there, and why.

    /// Null if there is none.
    const Record* find(std::string_view id) const;
};

/// Whether `root` is a list of records, an object with such a list under `records`, or one record.
[[nodiscard]] bool looksLikeRecords(const json::Value& root);

/// A malformed record is set aside and the rest are read. An id that comes twice is refused.
[[nodiscard]] Result<RecordSet> readRecordSet(const json::Value& root);

} // namespace stillgreen
