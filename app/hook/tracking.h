#pragma once

#include "app/hook/session.h"
#include "app/hook/tool_call.h"

namespace stillgreen::hook {

/// Why a tool call may not run. The call may run if this is empty.
struct Objection {
    std::vector<std::string> changed; ///< Files to read again.
    std::vector<std::string> gone;    ///< Files that cannot be read any more. Being told of them is enough.
    bool hasLostFiles = false;        ///< The session's record was damaged. Being told of that is enough too.

    bool empty() const { return changed.empty() && gone.empty() && !hasLostFiles; }
};

/// Brings `session` up to date with the disk and with `call`, at any of its stages, and before an edit or a
/// command returns what blocks it. `ignored` is the user's ignore list.
[[nodiscard]] Objection follow(Session& session, const ToolCall& call,
                               const std::vector<std::string>& ignored, Moment now);

/// Forgets a call that `follow` let through, and that has been blocked for another reason.
void abandon(Session& session, const ToolCall& call);

/// Looks at each file of each of the session's agents.
void lookAtFiles(Session& session, Moment now);

} // namespace stillgreen::hook
