#pragma once

#include "core/time/instant.h"

#include <mutex>
#include <vector>

namespace stillgreen {

/// When each Markdown file of a folder was last changed by a commit, from one walk of the history. It goes by
/// the author's date, which a rebase keeps, and a file that was only moved within the folder keeps its own.
class GitDates {
public:
    /// What a walk found, from which a later one goes on.
    struct Walk {
        std::string head;
        std::string shallowCommits;                         ///< Where a shallow clone's history is cut off.
        std::vector<std::pair<std::string, Instant>> dates; ///< In path order.
    };

    /// Asks Git only which commit is checked out, and only if `folder` is in a repository.
    explicit GitDates(std::string folder);

    /// Differs when a date may have changed.
    std::string revision() const { return head_ + shallowCommits_ + fault_; }

    void resume(Walk earlier) { walk_ = std::move(earlier); }

    /// Empty if no commit has the file, or the history is not deep enough to tell. The first call walks the
    /// history. Any thread may call it.
    std::optional<Instant> committedAt(std::string_view path);

    const Walk& walk() const { return walk_; }
    /// Why the dates that were asked for could not be had, if Git failed.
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
