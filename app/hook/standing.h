#pragma once

#include "app/hook/session.h"
#include "core/base/names.h"

/// Decides how much a change to a file that an agent has seen may block.
namespace stillgreen::hook {

enum class Standing {
    Current,
    Ignored,    ///< It is on the user's ignore list, and blocks nothing.
    Searched,   ///< The agent has only searched it. It blocks only an edit of it.
    Teammate,   ///< Another agent of the session has changed it. It blocks only a call that names it.
    Live,       ///< It changes all the time, as a log does. It blocks only a call that names it, and once.
    GitIgnored, ///< It blocks only a call that names it.
    Gone,       ///< It blocks every action, until the agent has been told.
    Changed,    ///< It blocks every action, until the agent reads it again.
};

constexpr auto namesOf(Standing /*tag*/) {
    return nameList("current", "ignored", "searched", "teammate", "live", "git-ignored", "gone", "changed");
}

constexpr bool blocksEveryAction(Standing standing) {
    return standing == Standing::Gone || standing == Standing::Changed;
}

/// Whether the file's name says that it is a log.
[[nodiscard]] bool isNamedAsLog(std::string_view path);

/// The standing of each of `files` that is not current. They must just have been looked at. What Git says of
/// a file, and whether it is live, is noted in it. `ignored` is the user's ignore list.
[[nodiscard]] std::map<std::string, Standing>
standingsOf(SeenFiles& files, const Session& session, const std::vector<std::string>& ignored, Moment now);

} // namespace stillgreen::hook
