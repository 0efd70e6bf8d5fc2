#include "core/events/events.h"

#include "core/base/overloaded.h"
#include "core/decisions/entries.h"

#include <map>

namespace stillgreen {

Instant instantOf(const Event& event) {
    return std::visit(Overloaded{[](const Run& run) { return run.endedAt.value_or(run.anchor()); },
                                 [](const Dashboard& dashboard) { return dashboard.observedAt; },
                                 [](const EntryPointer& entry) { return entry->at; },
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

std::string subjectOf(const Event& event) {
    return std::visit(Overloaded{[](const RecordVersion& version) { return version.id; },
                                 [](const EntryPointer& entry) { return entry->subject(); },
                                 [&](const auto& /*other*/) { return std::string(laneOf(event)); }},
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
