#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stillgreen {

/// The patterns of `.gitignore` files. They are read here and not by Git, since they also hold in a folder
/// that is no repository, such as an unpacked archive. Paths are relative to the top of the working tree.
class IgnoreRules {
public:
    /// `text` is that of a file in `folder`, which is empty or ends with a slash. Later rules win.
    void add(std::string_view folder, std::string_view text);

    /// For a walk that leaves a folder: keeps only the first so many.
    std::size_t size() const { return rules_.size(); }
    void keepFirst(std::size_t count) { rules_.resize(count); }

    /// Of a path below the folder of every rule, and whose own folder is not ignored.
    bool ignores(std::string_view path, bool isFolder) const;

private:
    struct Rule {
        std::size_t folderLength = 0;
        std::vector<std::string> steps; ///< A glob for each part of the path.
        bool isAnchored = false;        ///< If not, its one step is for the last part.
        bool isForFolders = false;
        bool isNegated = false;
    };

    std::vector<Rule> rules_;
};

} // namespace stillgreen
