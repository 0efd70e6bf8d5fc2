#include "ui/inbox.h"

#include <algorithm>

namespace stillgreen::ui {

Inbox::Inbox(Session& session) : session_(session) {
    connect(&session, &Session::opened, this, [this] {
        reading_.cancel();
        judging_.cancel();
        staleDecisions_ = 0;
        open_.clear();
        isKnown_ = false;
        isFirst_ = true;
    });
    connect(&session, &Session::changed, this, [this] {
        // A step of a replay leaves the present as it was.
        isBehind_ = isBehind_ || session_.present()->times.asOf != list_.times.asOf;
        refresh();
    });
    connect(&session, &Session::aged, this, &Inbox::refresh);
    connect(&session, &Session::aged, this, &Inbox::countStaleDecisions);
}

const Incident* Inbox::incidentOf(std::string_view lane) const {
    const auto found = open_.find(lane);
    return found != open_.end() ? found->second : nullptr;
}

const Incident* Inbox::incidentOnShow(std::string_view lane) const {
    return session_.moment() != Session::Moment::Chosen ? incidentOf(lane) : nullptr;
}

std::size_t Inbox::unacknowledged() const {
    return std::ranges::count_if(
        open_, [&](const auto& each) { return each.second->isUnattendedAt(session_.present()->times.asOf); });
}

void Inbox::refresh() {
    const Times& times = session_.present()->times;
    if (reading_.busy() || (!isBehind_ && readFor_.lock() == session_.timeline() && times.asOf < holdsUntil_))
        return;
    isBehind_ = false;
    readFor_ = session_.timeline();
    countStaleDecisions();
    reading_.start(
        [timeline = session_.timeline(), times] { return incidentsSince(*timeline, times.asOf, times); },
        [this](Result<IncidentList> list) { accept(std::move(list)); });
}

void Inbox::countStaleDecisions() {
    if (session_.decisions().empty() && staleDecisions_ == 0)
        return;
    judging_.refresh(
        [workspace = session_.timeline()->workspace, options = session_.checkOptionsAt(*session_.present())] {
            return stalenessOf(workspace, options).map(&Staleness::staleCount);
        },
        [this](const Result<std::size_t>& count) {
            if (count && std::exchange(staleDecisions_, *count) != *count)
                Q_EMIT changed();
        });
}

void Inbox::accept(Result<IncidentList> list) {
    isKnown_ = list.has_value();
    holdsUntil_ = list ? never : session_.now() + tick;
    std::vector<Incident> fresh;
    if (list) {
        std::map<std::string_view, const Incident*> open;
        for (const LaneIncidents& lane : list->lanes) {
            holdsUntil_ = std::min(holdsUntil_, lane.nextChange);
            if (lane.incidents.empty() || !lane.incidents.back().isOpen())
                continue;
            open[lane.lane->id()] = &lane.incidents.back();
            if (!isFirst_ && !open_.contains(lane.lane->id()))
                fresh.push_back(lane.incidents.back());
        }
        open_ = std::move(open);
        list_ = std::move(*list);
        isFirst_ = false;
    }
    Q_EMIT changed();
    if (!fresh.empty())
        Q_EMIT incidentsOpened(fresh);
    if (list)
        refresh();
}

} // namespace stillgreen::ui
