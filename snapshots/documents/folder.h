#pragma once

#include "snapshots/read_options.h"
#include "snapshots/record_set.h"

namespace stillgreen {

struct DocumentFolder {
    RecordSet set;                 ///< A document whose id was taken already counts as malformed.
    std::vector<Problem> problems; ///< Each malformed document and each evidence error, in path order.
};

/// Whether `path` is a folder, or one Markdown file.
[[nodiscard]] bool holdsDocuments(const std::string& path);

/// Reads the Markdown files below `path`, in path order. Only a folder that cannot be listed is a
/// problem of the whole: a bad document is set aside, and what is skipped is noted.
[[nodiscard]] Result<DocumentFolder> readDocuments(const std::string& path, const ReadOptions& options);

} // namespace stillgreen
