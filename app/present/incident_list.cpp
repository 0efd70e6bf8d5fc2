#include "app/present/incident_list.h"

#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/workspace/lane_batches.h"
#include "core/json/array.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

std::string causeOf(const Incident& incident) {
    return incident.causedByOutage ? "outage" : incident.causedBy;
}

Page incidentsPage(const IncidentList& list) {
    const Times& times = list.times;
    Page::Table table{{"Opened", "Lane", "Reason", "State", "Lasted", ""}};
    std::vector<std::string> notes;
    for (const Incident* incident : list.inOrder()) {
        std::vector<std::string> remarks{withPrefix("caused by ", causeOf(*incident))};
        if (incident->acknowledgementAt(times.asOf) != nullptr)
            remarks.push_back(acknowledgementInWords(*incident, times.asOf));
        const auto [state, tone] = stateInWords(*incident, list.entryOf(*incident), times.asOf);
        table.rows.push_back({times.brief(incident->openedAt), incident->lane,
                              reasonsInWords(*incident, list.laneOf(*incident)), Line(state, tone),
                              lengthInWords(std::min(times.asOf, incident->closedAt) - incident->openedAt),
                              joinedParts(remarks)});
        for (const Remark& remark : notesOf(*incident))
            notes.push_back(fmt::format("{}, {}{}: {}", incident->lane, times.brief(remark.at),
                                        withPrefix(", ", remark.saidBy()), remark.note));
    }
    std::string headline = "No incident is";
    if (const std::size_t open = list.openCount(); open > 0)
        headline = fmt::format("{} {}", counted(open, "incident"), isOrAre(open));
    return Page()
        .table(std::move(table))
        .bullets("Notes", std::move(notes))
        .line(fmt::format("{} open as of {}.", headline, times.full(times.asOf)));
}

} // namespace

std::vector<const Incident*> IncidentList::inOrder() const {
    std::vector<const Incident*> all;
    for (const LaneIncidents& lane : lanes)
        for (const Incident& incident : lane.incidents)
            all.push_back(&incident);
    std::ranges::stable_sort(all, {}, &Incident::openedAt);
    return all;
}

const LaneIncidents& IncidentList::entryOf(const Incident& incident) const {
    return *std::ranges::lower_bound(
        lanes, incident.lane, {},
        [](const LaneIncidents& each) -> const std::string& { return each.lane->id(); });
}

std::size_t IncidentList::openCount() const {
    return std::ranges::count_if(lanes, [](const LaneIncidents& lane) {
        return !lane.incidents.empty() && lane.incidents.back().isOpen();
    });
}

Result<IncidentList> incidentsOf(const Workspace& workspace, const StatusQuery& query,
                                 std::optional<Instant> from) {
    IncidentList list{{workspace.instant(query.asOf, query.now), query.zone}};
    list.lanes = TRY(readIncidents(workspace, std::min(list.times.asOf, from ? *from - tick : never),
                                   list.times.asOf, query.lanes));
    return list;
}

Result<IncidentList> outlinedIncidentsOf(const Workspace& workspace, const StatusQuery& query, Instant from) {
    IncidentList list{{workspace.instant(query.asOf, query.now), query.zone}};
    const auto readBatch = [&](const Workspace& source,
                               const std::vector<std::string>& ids) -> Result<std::size_t> {
        std::size_t runs = 0;
        IncidentList some = TRY(incidentsOf(source, {list.times.asOf, query.now, ids}, from));
        for (LaneIncidents& found : some.lanes) {
            runs += found.lane->runs().size();
            found.lane = outlineOf(*found.lane);
            if (found.verdict)
                found.verdict = LaneVerdict{.reason = found.verdict->reason};
            list.lanes.push_back(std::move(found));
        }
        return runs;
    };
    TRY(readInBatches(workspace, query.lanes, readBatch));
    return list;
}

Result<IncidentList> incidentsSince(const Timeline& timeline, Instant from, const Times& times) {
    const auto isCalm = [](const LaneChange& change) {
        return !change.reason || change.reason == Reason::Succeeded || change.reason == Reason::New;
    };
    std::vector<std::string> lanes;
    for (const auto& [lane, changes, flips] : timeline.history.lanes) {
        auto first = std::ranges::upper_bound(changes, from, {}, &LaneChange::at);
        if (first != changes.begin())
            --first;
        const bool wasCalm =
            std::all_of(first, std::ranges::upper_bound(changes, times.asOf, {}, &LaneChange::at), isCalm);
        // With `recoverAfter`, an incident outlasts its lane's trouble.
        if (!wasCalm || (lane->existsAt(times.asOf) && lane->settingsAt(times.asOf).recoverAfter > 1))
            lanes.push_back(lane->id());
    }
    IncidentList list{times};
    if (!lanes.empty())
        list.lanes = TRY(readIncidents(timeline.workspace, from, times.asOf, lanes));
    return list;
}

std::string reasonsInWords(const Incident& incident, const Lane& lane) {
    const std::string_view first = reasonInWords(incident.reason, lane, incident.openedAt);
    if (incident.latestReason == incident.reason)
        return std::string(first);
    return fmt::format("{}, then {}", first,
                       reasonInWords(incident.latestReason, lane, incident.latestReasonAt));
}

std::string acknowledgementInWords(const Incident& incident, Instant asOf) {
    const Remark* ack = incident.acknowledgementAt(asOf);
    return ack == nullptr ? "not acknowledged" : "acknowledged" + withPrefix(" by ", ack->saidBy());
}

std::vector<Remark> notesOf(const Incident& incident) {
    std::vector<Remark> notes = incident.remarks;
    std::erase_if(notes, [](const Remark& remark) { return remark.note.empty(); });
    return notes;
}

std::string_view closingInWords(ClosedBy closedBy) {
    return nameList("recovered", "closed by a pause", "closed by retirement", "closed by new settings")
        .at(static_cast<std::size_t>(closedBy));
}

Piece stateInWords(const Incident& incident, const LaneIncidents& lane, Instant asOf) {
    if (!incident.isOpen())
        return {std::string(closingInWords(incident.closedBy)),
                incident.closedBy == ClosedBy::Recovered ? Tone::Good : Tone::Muted};
    if (lane.verdict && lane.verdict->state() == LaneState::Healthy)
        return {"recovering", Tone::Warning};
    return {"open", incident.acknowledgementAt(asOf) != nullptr ? Tone::Warning : Tone::Bad};
}

Json toJson(const Incident& incident, Instant asOf) {
    Json notes = Json::array();
    for (const Remark& remark : notesOf(incident))
        notes.push_back(
            {{"at", toJson(remark.at)}, {"by", textOrNull(remark.saidBy())}, {"note", remark.note}});
    return {{"id", incident.id},
            {"lane", incident.lane},
            {"reason", nameOf(incident.reason)},
            {"latestReason", nameOf(incident.latestReason)},
            {"openedAt", toJson(incident.openedAt)},
            {"closedAt", toJson(unlessNever(incident.closedAt))},
            {"closedBy", incident.isOpen() ? Json() : Json(nameOf(incident.closedBy))},
            {"causedBy", textOrNull(causeOf(incident))},
            {"acknowledgedBy", valueOrNull(incident.acknowledgementAt(asOf), &Remark::saidBy)},
            {"notes", std::move(notes)}};
}

Report report(const IncidentList& list) {
    const auto incidentsJson = [&] {
        return json::arrayOf(list.inOrder(),
                             [&](const Incident* each) { return toJson(*each, list.times.asOf); });
    };
    Instant holdsUntil = never;
    for (const LaneIncidents& lane : list.lanes)
        holdsUntil = std::min(holdsUntil, lane.nextChange);
    const auto whole = [&, incidentsJson]() -> Json {
        return {
            {"asOf", toJson(list.times.asOf)}, {"open", list.openCount()}, {"incidents", incidentsJson()}};
    };
    const auto csv = [incidentsJson] {
        return csvOf(incidentsJson(), nameList("id", "lane", "reason", "openedAt", "closedAt", "closedBy",
                                               "causedBy", "acknowledgedBy"));
    };
    return Report{[&] { return incidentsPage(list); }, whole, csv}.dated(list.times.asOf, holdsUntil);
}

} // namespace stillgreen
