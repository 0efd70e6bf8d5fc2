#pragma once

#include "app/present/triage.h"

namespace stillgreen {

/// What to tell the next person on call: what is open and who has it, the notes, what recovered, what is
/// paused and until when, and what falls due next.
struct Handover {
    Status status;
    IncidentList incidents; ///< Those that were open at some time after `from`.
    Instant from;
};

/// Without `from`, it covers the last `newByDefault`.
[[nodiscard]] Result<Handover> handoverOf(const Workspace& workspace, const StatusQuery& query,
                                          std::optional<Instant> from);

/// The event that began one of the lane's pauses, or null.
[[nodiscard]] const Mark* markOf(const Pause& pause, const Lane& lane);
/// `by ana: The vendor is down.` Empty if neither is known.
[[nodiscard]] std::string whoPausedInWords(const Mark& pause);

/// The page fits one screen, since each of its lists ends with a count of the rest. The JSON is whole.
[[nodiscard]] Report report(const Handover& handover);

} // namespace stillgreen
