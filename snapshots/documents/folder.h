#pragma once

#include "snapshots/documents/document.h"
#include "snapshots/record_set.h"

#include <map>
#include <span>
#include <unordered_map>

namespace stillgreen {

struct DocumentFolder {
    RecordSet set;                   ///< A document whose id was taken already counts as malformed.
    std::vector<Problem> problems;   ///< Each malformed document and each evidence error, in path order.
    std::vector<std::string> unread; ///< The files and folders that may hold pages, but could not be read.
    std::size_t pagesPassedOver = 0; ///< If pages were not being read.
};

/// Reads the Markdown files below `path`, in path order. Only a folder that cannot be listed is a
/// problem of the whole: a bad document is set aside, and what is skipped is noted.
[[nodiscard]] Result<DocumentFolder> readDocuments(const std::string& path, const ReadOptions& options);

/// Tells of a folder from the facts of its files, which are added in path order and have to outlive it.
class FolderSurvey {
public:
    explicit FolderSurvey(const Listing& listing);

    /// Whether the file's record counts. It does not if an earlier file has taken its id.
    bool add(const DocumentFacts& facts, std::span<const Problem> evidenceErrors = {});

    /// All but the records.
    [[nodiscard]] DocumentFolder finish(const GitDates* git) &&;

private:
    const Listing& listing_;
    DocumentFolder folder_;
    std::unordered_map<std::string_view, std::string_view> pathOfId_;
    std::map<std::string, std::vector<std::string>> filesWithKey_;
};

/// What to tell somebody who read that many pages' folder without them.
[[nodiscard]] std::string mentionOfPages(std::size_t count);

} // namespace stillgreen
