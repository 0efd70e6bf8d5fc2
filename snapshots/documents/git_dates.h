#pragma once

#include "core/time/instant.h"

#include <mutex>
#include <vector>

namespace stillgreen {

/// Finds when a commit last changed each Markdown file of a folder, in one walk of Git's history. It uses the
/// author date, which a rebase keeps. Moving a file within the folder does not change its date.
class GitDates {
public:
    /// The result of a walk. It can be stored and given to `resume`, so that only newer commits are read.
    struct Walk {
        std::string head;
        std::string shallowCommits;                         ///< The commits at which a shallow clone ends.
        std::vector<std::pair<std::string, Instant>> dates; ///< In path order.
    };

    /// Finds the commit that is checked out, if `folder` is in a repository. The history is not read yet.
    explicit GitDates(std::string folder);

    /// A value that changes whenever a file's date may have changed.
    std::string revision() const { return head_ + shallowCommits_ + fault_; }

    void resume(Walk earlier) { walk_ = std::move(earlier); }

    /// The date of the last commit that changed `path`. Empty if no commit has the file, or the clone is too
    /// shallow to tell. The first call walks the history. Any thread may call it.
    std::optional<Instant> committedAt(std::string_view path);

    const Walk& walk() const { return walk_; }
    /// Git's error, if it failed and a date was asked for. Otherwise empty.
    std::string fault() const { return wasAsked_ ? fault_ : ""; }

private:
    std::string ask(const std::vector<std::string>& question);
    bool headFollows(const std::string& commit);
    void catchUp();

    std::string folder_;
    std::string head_;
    std::string shallowCommits_;
    std::string fault_;
    Walk walk_;
    std::once_flag walked_;
    bool wasAsked_ = false;
};

} // namespace stillgreen
