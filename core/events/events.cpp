#include "core/events/events.h"

#include "core/base/secrets.h"
#include "core/events/event_kinds.h"

#include <algorithm>
#include <map>

namespace stillgreen {

Tiles::Tiles(std::vector<Tile> tiles) {
    std::ranges::sort(tiles, [](const Tile& left, const Tile& right) {
        return std::tie(left.name, left.group, left) < std::tie(right.name, right.group, right);
    });
    if (!tiles.empty())
        list_ = std::make_shared<const std::vector<Tile>>(std::move(tiles));
}

bool Tiles::operator==(const Tiles& other) const {
    return list_ == other.list_ || std::ranges::equal(all(), other.all());
}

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
