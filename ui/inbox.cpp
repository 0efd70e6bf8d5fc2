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
        isBehind_ = isBehind_ || session_.present()->times.asOf != readAt_;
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
    const Instant asOf = session_.present()->times.asOf;
    const bool isCurrent = !isBehind_ && readFor_.lock() == session_.timeline() && asOf < holdsUntil_;
    if (isCurrent || reading_.busy())
        return;
    isBehind_ = false;
    readAt_ = asOf;
    readFor_ = session_.timeline();
    countStaleDecisions();
    reading_.start([follower = session_.follower(), asOf] { return follower->troubleAt(asOf); },
                   [this](Result<std::vector<LaneIncidents>> lanes) { accept(std::move(lanes)); });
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

void Inbox::accept(Result<std::vector<LaneIncidents>> lanes) {
    isKnown_ = lanes.has_value();
    holdsUntil_ = isKnown_ ? never : session_.now() + tick;
    std::vector<Incident> fresh;
    if (isKnown_) {
        std::map<std::string_view, const Incident*> open;
        for (const LaneIncidents& lane : *lanes) {
            holdsUntil_ = std::min(holdsUntil_, lane.nextChange);
            if (lane.incidents.empty() || !lane.incidents.back().isOpen())
                continue;
            open[lane.lane->id()] = &lane.incidents.back();
            if (!isFirst_ && !open_.contains(lane.lane->id()))
                fresh.push_back(lane.incidents.back());
        }
        open_ = std::move(open);
        lanes_ = std::move(*lanes);
        isFirst_ = false;
    }
    Q_EMIT changed();
    if (!fresh.empty())
        Q_EMIT incidentsOpened(fresh);
    if (isKnown_)
        refresh();
}

} // namespace stillgreen::ui
