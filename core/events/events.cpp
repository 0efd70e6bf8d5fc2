#include "core/events/events.h"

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
