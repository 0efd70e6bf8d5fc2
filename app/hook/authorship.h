#pragma once

#include "app/hook/session.h"
#include "app/hook/tool_call.h"

/// Tells a session's own changes from other people's. No agent reports what it has written, so a change
/// counts as the session's own when one of its calls was running then and could have made it. All of these
/// functions expect that each of the session's files has just been looked at.
namespace stillgreen::hook {

/// Records that `subagent` knows a file in the version `fingerprint`, under every name that it has for it.
/// An empty fingerprint forgets the file.
void noteSeen(Session& session, const std::string& subagent, const std::string& path,
              const std::string& fingerprint, Moment now);

/// The record of a call that is about to run.
[[nodiscard]] OpenCall openCallFor(const ToolCall& call, const Session& session, Moment now);

/// Accepts the changes that `ended` has made. `call` is the agent's report of its end.
void creditEndedCall(Session& session, const OpenCall& ended, const ToolCall& call, Moment now);

/// Accepts the changes that no call's end accounts for: those of a background command, of a call whose end
/// is not reported, and of a formatter that another hook runs after an edit. Drops the calls that are over.
void creditUnreportedWork(Session& session, const ToolCall& call, Moment now);

/// Whether the change to `path` may be the work of a call that is still running beside `call`.
[[nodiscard]] bool mayBeWorkInProgress(const Session& session, const ToolCall& call, const std::string& path,
                                       const SeenFile& file, Moment now);

} // namespace stillgreen::hook
