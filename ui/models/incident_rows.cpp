#include "ui/models/incident_rows.h"

#include "app/present/triage.h"
#include "core/base/text.h"
#include "ui/text.h"

#include <unordered_set>

namespace stillgreen::ui {
namespace {

Glyph glyphOfIncident(const ListedIncident& listed) {
    const Incident& incident = *listed.incident;
    if (!incident.isOpen())
        return incident.closedBy == ClosedBy::Recovered ? Glyph::Check : Glyph::Pause;
    const bool isRecovering = listed.lane->verdict && listed.lane->verdict->state() == LaneState::Healthy;
    return isRecovering ? Glyph::Warning : glyphOf(incident.latestReason);
}

RowModel::Row incidentRow(const ListedIncident& listed, const notify::Notifications* notifications,
                          const Times& times, std::optional<Instant> lookedAt) {
    const Incident& incident = *listed.incident;
    const Lane& lane = *listed.lane->lane;
    const Piece state = stateInWords(incident, *listed.lane, times.asOf);
    Piece told{"not known", Tone::Muted};
    if (notifications != nullptr)
        told = notify::toldInWords(notificationsAbout(incident, *notifications));
    const std::string cause = incident.causedByOutage ? "an outage" : incident.causedBy;
    const Instant changedAt =
        incident.isOpen() ? std::max(incident.openedAt, incident.latestReasonAt) : incident.closedAt;
    const std::string length = lengthInWords(std::min(times.asOf, incident.closedAt) - incident.openedAt);
    return {incident.id,
            {{.title = lane.labelAt(times.asOf),
              .detail = reasonsInWords(incident, lane) + prefixed(", from ", cause),
              .glyph = glyphOfIncident(listed),
              .badge = lookedAt && changedAt > *lookedAt ? "new" : ""},
             {.title = times.brief(incident.openedAt),
              .detail = (incident.isOpen() ? "for " : "lasted ") + length,
              .order = incident.openedAt.time_since_epoch().count()},
             {state.text,
              incident.isOpen() ? acknowledgementInWords(incident, times.asOf) : "",
              {},
              state.tone,
              -static_cast<std::int64_t>(state.tone)},
             {told.text, "", {}, told.tone}}};
}

bool passesFilter(const ListedIncident& listed, const LaneFilter& filter, Instant asOf) {
    if (filter.onlyProblems && !listed.incident->isOpen())
        return false;
    return filter.picks({.lane = listed.lane->lane.get(), .reason = listed.incident->latestReason}, asOf);
}

std::vector<ListedIncident> incidentsInOrder(const IncidentList& list, const Status& status,
                                             const IncidentView& view) {
    std::unordered_map<const Incident*, std::size_t> positions;
    for (const Triage triage = triageOf(status, list, view.lookedAt);
         const CommonCause& cause : triage.causes)
        for (const Concern& concern : cause.concerns)
            positions.emplace(concern.incident, positions.size() + 1);
    std::vector<ListedIncident> all;
    for (const LaneIncidents& lane : list.lanes)
        for (const Incident& incident : lane.incidents)
            if (passesFilter({&lane, &incident}, view.filter, list.times.asOf))
                all.push_back({&lane, &incident});
    std::ranges::stable_sort(all, {}, [&](const ListedIncident& each) {
        const Incident& incident = *each.incident;
        return std::tuple(!incident.isOpen(), positions[&incident], list.times.asOf - incident.openedAt);
    });
    return all;
}

struct IncidentGroup {
    std::string title;
    std::vector<ListedIncident> incidents;
};

/// Puts each incident under its lane's groups, which come in the order of their first incidents. Only an open
/// incident has its lane's present cause.
std::vector<IncidentGroup> groupedIncidents(std::vector<ListedIncident> all, const Status& status,
                                            Grouping grouping) {
    if (grouping == Grouping::None)
        return {{"", std::move(all)}};
    std::unordered_map<std::string_view, std::vector<std::string>> titlesOfLane;
    for (const LaneGroup& group : listLanes(status, {}, grouping))
        for (const LaneVerdict* verdict : group.lanes)
            titlesOfLane[verdict->lane->id()].push_back(group.title);
    std::vector<IncidentGroup> groups;
    std::map<std::string, std::size_t> positions;
    for (const ListedIncident& each : all) {
        std::vector<std::string> titles = titlesOfLane[each.lane->lane->id()];
        if (grouping == Grouping::Cause && !each.incident->isOpen())
            titles = {"Closed"};
        else if (titles.empty())
            titles = {"Retired lanes"};
        for (const std::string& title : titles) {
            if (positions.emplace(title, groups.size()).second)
                groups.push_back({title});
            groups[positions[title]].incidents.push_back(each);
        }
    }
    return groups;
}

} // namespace

std::span<const notify::Notification> notificationsAbout(const Incident& incident,
                                                         const notify::Notifications& notifications) {
    const auto found = notifications.find(incident.id);
    return found != notifications.end() ? found->second : std::span<const notify::Notification>();
}

IncidentRows incidentRowsOf(const IncidentList& list, const Status& status,
                            const notify::Notifications* notifications, const IncidentView& view) {
    IncidentRows made;
    std::unordered_set<const Incident*> isListed;
    for (const auto& [title, incidents] :
         groupedIncidents(incidentsInOrder(list, status, view), status, view.grouping)) {
        if (view.grouping != Grouping::None) {
            made.listed.emplace_back();
            made.rows.push_back(
                {'\n' + title, {{title, counted(incidents.size(), "incident")}, {}, {}, {}}, true});
        }
        for (const ListedIncident& each : incidents) {
            made.listed.push_back(each);
            made.rows.push_back(incidentRow(each, notifications, list.times, view.lookedAt));
            if (!isListed.insert(each.incident).second)
                made.rows.back().key += '\n' + title;
        }
    }
    return made;
}

} // namespace stillgreen::ui
