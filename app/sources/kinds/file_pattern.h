#pragma once

#include "core/base/files.h"

namespace stillgreen::sources {

/// A regular file that matches a pattern. For a symbolic link, the stamp is that of its target.
struct MatchedFile {
    std::string path;
    FileStamp stamp;
};

struct Matches {
    std::vector<MatchedFile> files;
    std::vector<std::string>
        others; ///< What matches and is no regular file, such as a folder or a dead link.
};

/// Finds what matches `pattern`, a path with the shell's wildcards, in which `**` stands for any number of
/// folders. It opens no file. Throws a Refusal if the folder before the first wildcard is missing, or if a
/// folder or a match cannot be read: glob(3) would take some of those for no match.
[[nodiscard]] Matches filesMatching(const std::string& pattern);

} // namespace stillgreen::sources
