#pragma once

#include "app/lanes/operations.h"
#include "app/operation/recording.h"

namespace stillgreen {

/// The response of an operation that changes lanes.
struct ChangeOfLanes {
    std::vector<StoredEvent> stored;
    bool isOfSelection = false; ///< Selectors picked the lanes, so the JSON has a list even for one.
    std::vector<std::string> notes;
    std::optional<Request> undo;
};

inline Reply showChange(const ChangeOfLanes& change) {
    Reply reply{change.isOfSelection ? report(change.stored) : report(change.stored.front()), exitFine,
                change.notes, change.undo};
    if (const std::string& hint = change.stored.front().hint; !hint.empty())
        reply.notes.push_back(hint);
    return reply;
}

inline ChangeOfLanes changeOf(StoredEvent stored) {
    return {{std::move(stored)}};
}

} // namespace stillgreen
