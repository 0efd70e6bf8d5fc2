#pragma once

#include "core/evidence/record.h"
#include "snapshots/read_options.h"

namespace stillgreen {

/// What one Markdown file gave. With neither a record nor a problem, it had no front matter.
struct DocumentReading {
    std::optional<Record> record;
    std::optional<MalformedRecord> malformed;
    std::vector<Problem> evidenceErrors; ///< Of a record that could be read, each with its line.
    std::vector<std::string> ignoredKeys;
};

/// `path` is relative to the folder, and `bytes` are the file as stored. Problems name no file.
[[nodiscard]] DocumentReading readDocument(const std::string& path, std::string bytes,
                                           const ReadOptions& options);

} // namespace stillgreen
