#include "core/reconcile/events.h"

#include "core/base/overloaded.h"

#include <map>

namespace stillgreen {

Instant instantOf(const Event& event) {
    return std::visit(Overloaded{[](const Run& run) { return run.endedAt.value_or(run.anchor()); },
                                 [](const Dashboard& dashboard) { return dashboard.observedAt; },
                                 [](const auto& other) { return other.at; }},
                      event);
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

std::string_view subjectOf(const Event& event) {
    const auto* version = std::get_if<RecordVersion>(&event);
    return version != nullptr ? version->id : laneOf(event);
}

std::vector<RecordVersion> currentRecords(std::span<const Event> events) {
    std::map<std::string_view, const RecordVersion*> last;
    for (const Event& event : events)
        if (const auto* version = std::get_if<RecordVersion>(&event))
            last[version->id] = version;
    std::vector<RecordVersion> current;
    for (const auto& [id, version] : last)
        if (version->content)
            current.push_back(*version);
    return current;
}

} // namespace stillgreen
