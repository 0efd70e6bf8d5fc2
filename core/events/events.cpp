#include "core/events/events.h"

#include "core/base/secrets.h"
#include "core/events/event_kinds.h"

#include <map>

namespace stillgreen {

std::string_view laneOf(const Event& event) {
    return std::visit(
        [](const auto& each) -> std::string_view {
            if constexpr (requires { each.lane; })
                return each.lane;
            else
                return {};
        },
        event);
}

std::string idOf(const Mark& mark) {
    if (!mark.id.empty())
        return mark.id;
    // The lane's id is left out, so that a mark keeps its id when its lane is renamed. The note and the actor
    // are left out because a ledger redacts the one and fills in the other.
    Mark content = mark;
    content.lane.clear();
    content.note.clear();
    content.by = {};
    return sha256(eventLine(content)).substr(0, 12);
}

Mark withId(Mark pause) {
    pause.id = idOf(pause);
    return pause;
}

std::vector<RecordVersion> currentRecords(std::span<const RecordVersion> versions) {
    std::map<std::string_view, const RecordVersion*> last;
    for (const RecordVersion& version : versions)
        last[version.id] = &version;
    std::vector<RecordVersion> current;
    for (const auto& [id, version] : last)
        if (version->content)
            current.push_back(*version);
    return current;
}

} // namespace stillgreen
