#pragma once

#include "core/ledger/ledger.h"

namespace stillgreen {

/// What a change did to lanes, among the things that later events can put back. An acknowledgement or a note
/// cannot be: somebody may have been told of it.
enum class Undoable { Pauses, Retirement, Tags };

/// Stores the events that make the lanes, from now on, as they were in `before`. The ledger is append-only,
/// so what held in between stays true of that time: a due time that a pause excused stays excused, and a lane
/// that comes back from retirement owes runs only from now on.
[[nodiscard]] Result<void> undo(const Ledger& ledger, Undoable what, std::span<const LanePointer> before,
                                Instant now);

} // namespace stillgreen
