#pragma once

#include "core/evidence/record.h"
#include "snapshots/documents/git_dates.h"
#include "snapshots/documents/listing.h"
#include "snapshots/read_options.h"

namespace stillgreen {

/// What has to be known of every file of a folder, to tell of the folder as a whole.
struct DocumentFacts {
    std::string path;
    std::string id; ///< Of its record or page. Empty if it gave none.
    std::optional<MalformedRecord> malformed;
    std::vector<std::string> ignoredKeys;
    std::vector<std::string> notes;
    bool isPage = false;       ///< Whether or not pages were being read.
    bool isUnread = false;     ///< It may be a page, but nothing is known of it.
    bool isDatedByGit = false; ///< Git was asked for its date, and answered `committedAt`.
    std::optional<Instant> committedAt;
};

struct DocumentReading {
    DocumentFacts facts;
    std::optional<Record> record;
    std::vector<Problem> evidenceErrors; ///< Of a record that could be read, each with its line.
};

/// Reads one file as a record or as a page, from its bytes or the reason that they could not be had. With no
/// `git`, only its front matter can date a page. Problems name no file.
[[nodiscard]] DocumentReading readDocument(const Listing::File& file, Result<std::string> bytes,
                                           const ReadOptions& options, GitDates* git);

} // namespace stillgreen
