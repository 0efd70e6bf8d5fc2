#include "ui/ended_incidents.h"

namespace stillgreen::ui {
namespace {

std::vector<Instant> endsOfTrouble(std::span<const LaneChange> changes, Instant from, Instant asOf) {
    const auto isBad = [](const LaneChange& change) {
        return change.reason && isTrouble(stateOf(*change.reason));
    };
    std::vector<Instant> ends;
    for (std::size_t index = 1; index < changes.size() && changes[index].at <= asOf; ++index)
        if (changes[index].at > from && isBad(changes[index - 1]) && !isBad(changes[index]))
            ends.push_back(changes[index].at);
    return ends;
}

} // namespace

Result<std::vector<LaneIncidents>> EndedIncidents::update(const Timeline& timeline,
                                                          std::span<const LaneIncidents> open, Instant from,
                                                          Instant asOf) {
    if (std::exchange(from_, from) != from)
        lanes_.clear();
    std::unordered_map<std::string_view, std::string_view> openIds;
    for (const LaneIncidents& lane : open)
        if (!lane.incidents.empty() && lane.incidents.back().isOpen())
            openIds[lane.lane->id()] = lane.incidents.back().id;

    std::map<std::string, Known> current;
    std::vector<std::string> changed;
    for (const LaneHistory& history : timeline.history.lanes) {
        const Lane& lane = *history.lane;
        // With `recoverAfter`, an incident outlasts trouble that ended before `from`.
        const bool outlasts = lane.settingsAt(asOf).recoverAfter > 1;
        Known now{endsOfTrouble(history.changes, outlasts ? distantPast : from, asOf)};
        if (now.recoveries.empty())
            continue;
        now.openIncident = openIds[lane.id()];
        const auto known = lanes_.find(lane.id());
        if (known != lanes_.end() && known->second.recoveries == now.recoveries &&
            known->second.openIncident == now.openIncident)
            now.closed = known->second.closed;
        else
            changed.push_back(lane.id());
        current.emplace(lane.id(), std::move(now));
    }
    if (!changed.empty()) {
        for (LaneIncidents& lane : TRY(readIncidents(timeline.workspace, from, asOf, changed))) {
            std::erase_if(lane.incidents, std::mem_fn(&Incident::isOpen));
            const std::string id = lane.lane->id();
            current[id].closed = std::move(lane);
        }
    }
    lanes_ = std::move(current);

    std::vector<LaneIncidents> ended;
    for (const auto& [id, known] : lanes_)
        if (!known.closed.incidents.empty())
            ended.push_back(known.closed);
    return ended;
}

} // namespace stillgreen::ui
