#pragma once

#include "core/evidence/record.h"
#include "snapshots/documents/git_dates.h"
#include "snapshots/documents/listing.h"
#include "snapshots/read_options.h"

namespace stillgreen {

/// What reading one file found, apart from its record. FolderSurvey reports on a folder from these.
struct DocumentFacts {
    std::string path;
    std::string id; ///< The id of the file's record or page. Empty if it has none.
    std::optional<MalformedRecord> malformed;
    std::vector<std::string> ignoredKeys;
    std::vector<std::string> notes;
    bool isPage = false;       ///< The file is a page. Set even if pages were not being read.
    bool isUnread = false;     ///< The file could not be read, and may be a page.
    bool isDatedByGit = false; ///< Git was asked for its date, and answered `committedAt`.
    std::optional<Instant> committedAt;
};

struct DocumentReading {
    DocumentFacts facts;
    std::optional<Record> record;
    /// The evidence errors of a well-formed record, with their lines.
    std::vector<Problem> evidenceErrors;
};

/// Reads one file as a record or as a page. `bytes` is its content, or the error from reading it. If `git` is
/// null, only the front matter can date a page. The caller has to add the file's name to any problem.
[[nodiscard]] DocumentReading readDocument(const Listing::File& file, Result<std::string> bytes,
                                           const ReadOptions& options, GitDates* git);

} // namespace stillgreen
