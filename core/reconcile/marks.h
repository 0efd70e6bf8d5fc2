#pragma once

#include "core/events/events.h"

/// Combines a lane's pause, resume and undo events into a list of pauses.
namespace stillgreen {

/// A pause, together with the resumption that ended it.
struct Pause {
    std::string id;
    std::string source; ///< The system that began it. Empty if a person did.
    Instant plannedAt;
    Span planned;
    Instant resumedAt = never;

    /// The span that the pause covers, as far as was known at `instant`. It may be empty.
    Span knownAt(Instant instant) const {
        return {planned.from, resumedAt <= instant ? std::min(planned.to, resumedAt) : planned.to};
    }
    bool isInForceAt(Instant instant) const { return knownAt(instant).contains(instant); }
    /// Whether, at `instant`, the pause had been planned, had not begun and had not been cancelled.
    bool isAheadAt(Instant instant) const {
        return plannedAt <= instant && instant < planned.from && instant < resumedAt;
    }
};

/// The spans that are not empty, in order. Those that overlap or touch become one.
[[nodiscard]] std::vector<Span> mergedSpans(std::vector<Span> spans);

/// Removes each mark that one of `undos` cancels, whatever the time of the undo.
void removeUndone(std::vector<Mark>& marks, std::span<const Undo> undos);

/// The pauses of one lane, in the order in which they were planned. `marks` are in time order, with a pause
/// ahead of a resumption at the same instant, and `declarations` are in time order.
[[nodiscard]] std::vector<Pause> pausesFrom(std::span<const Mark> marks,
                                            std::span<const Declaration> declarations);

} // namespace stillgreen
