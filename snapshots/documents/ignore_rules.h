#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stillgreen {

/// Matches paths against the patterns of `.gitignore` files. Git is not used for this, because the patterns
/// also apply in a folder that is no repository, such as an unpacked archive. Paths are relative to the top
/// of the working tree.
class IgnoreRules {
public:
    /// Adds the patterns in `text`, from the `.gitignore` of `folder`. `folder` is empty or ends with a
    /// slash. Later rules win.
    void add(std::string_view folder, std::string_view text);

    /// A walk notes `size` on entering a folder, and passes it to `keepFirst` on leaving, to drop that
    /// folder's rules.
    std::size_t size() const { return rules_.size(); }
    void keepFirst(std::size_t count) { rules_.resize(count); }

    /// Whether `path` is ignored. It must lie below the folder of every rule, and its own folder must not be
    /// ignored.
    bool ignores(std::string_view path, bool isFolder) const;

private:
    struct Rule {
        std::size_t folderLength = 0;
        std::vector<std::string> steps; ///< A glob for each part of the path.
        bool isAnchored = false;        ///< If false, the only glob is matched against the last part.
        bool isForFolders = false;
        bool isNegated = false;
    };

    std::vector<Rule> rules_;
};

} // namespace stillgreen
