#pragma once

#include "core/base/files.h"

namespace stillgreen {

/// The Markdown files of a folder. Each is stamped before any is read, so an edit during reading is noticed
/// later.
struct Listing {
    struct File {
        std::string path; ///< Relative to the root.
        FileStamp stamp;
        bool isOutside = false; ///< The file is reached through a link that leaves the folder.
    };

    std::string root;
    std::vector<File> files;           ///< In path order.
    std::vector<std::string> notes;    ///< What was skipped, and why.
    std::vector<std::string> unlisted; ///< The subfolders that could not be listed.

    /// Joins `relative` to the root, which gives a path that can be opened.
    std::string pathOf(std::string_view relative) const;
};

/// Whether `path` has a Markdown extension. The file is not opened.
[[nodiscard]] bool isMarkdown(std::string_view path);

/// Whether `path` is a folder, or one Markdown file.
[[nodiscard]] bool holdsDocuments(const std::string& path);

/// `path` itself, or its folder if it is a single Markdown file.
[[nodiscard]] std::string rootOfDocuments(const std::string& path);

/// The nearest folder at or above `folder` that has a `.git`. Empty if there is none.
[[nodiscard]] std::string workingTreeAround(const std::string& folder);

/// Lists the Markdown files below `path`, following links and listing no file twice. It obeys `.gitignore`.
/// It fails if `path` itself cannot be listed, and only notes a subfolder that cannot.
[[nodiscard]] Result<Listing> listDocuments(const std::string& path);

} // namespace stillgreen
