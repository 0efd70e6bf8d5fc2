#pragma once

#include "snapshots/documents/document.h"
#include "snapshots/record_set.h"

#include <map>
#include <span>
#include <unordered_map>

namespace stillgreen {

struct DocumentFolder {
    RecordSet set;                   ///< The records. A document that repeats an earlier id is malformed.
    std::vector<Problem> problems;   ///< Each malformed document and each evidence error, in path order.
    std::vector<std::string> unread; ///< The files and folders that may hold pages, but could not be read.
    std::size_t pagesPassedOver = 0; ///< The number of pages skipped because pages were not asked for.
};

/// Reads the Markdown files below `path`, in path order. It fails only if a folder cannot be listed. A bad
/// document is reported as malformed, and each skipped file gets a note.
[[nodiscard]] Result<DocumentFolder> readDocuments(const std::string& path, const ReadOptions& options);

/// Collects a folder's notes, problems and duplicate ids from the facts of its files. The facts have to be
/// added in path order, and must outlive the survey.
class FolderSurvey {
public:
    explicit FolderSurvey(const Listing& listing);

    /// Adds a file. Returns true if it has a record to keep, which means one whose id no earlier file has.
    bool add(const DocumentFacts& facts, std::span<const Problem> evidenceErrors = {});

    /// Returns the folder's report, whose records the caller has to fill in.
    [[nodiscard]] DocumentFolder finish(const GitDates* git) &&;

private:
    const Listing& listing_;
    DocumentFolder folder_;
    std::unordered_map<std::string_view, std::string_view> pathOfId_;
    std::map<std::string, std::vector<std::string>> filesWithKey_;
};

/// The hint to give `--pages`, for a folder in which `count` pages were skipped.
[[nodiscard]] std::string mentionOfPages(std::size_t count);

} // namespace stillgreen
