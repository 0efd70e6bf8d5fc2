#include "ui/inbox.h"

#include <algorithm>

namespace stillgreen::ui {

namespace {

Result<std::shared_ptr<const Triaged>> readTriage(Follower& follower, const Timeline& timeline,
                                                  const std::shared_ptr<const Status>& status,
                                                  std::optional<Instant> lookedAt, EndedIncidents& ended) {
    const auto triaged = std::make_shared<Triaged>(Triaged{status, {status->times}});
    const Instant asOf = status->times.asOf;
    std::vector<LaneIncidents>& lanes = triaged->incidents.lanes;
    lanes = TRY(follower.troubleAt(asOf));
    for (LaneIncidents& lane : lanes)
        std::erase_if(lane.incidents, std::not_fn(&Incident::isOpen));
    if (lookedAt) {
        // The news begins no earlier than the history that has been read, and says when that is.
        lookedAt = std::min(asOf, std::max(*lookedAt, std::max(timeline.readFrom, timeline.fleet->horizon)));
        std::ranges::move(TRY(ended.update(timeline, lanes, *lookedAt, asOf)), std::back_inserter(lanes));
    }
    triaged->triage = triageOf(*status, triaged->incidents, lookedAt);
    auto& places = triaged->places;
    for (const CommonCause& cause : triaged->triage.causes)
        for (const Concern& concern : cause.concerns)
            places.emplace(concern.lane().id(), Triaged::Place{places.size(), &concern});
    for (const EndedIncident& each : triaged->triage.ended)
        if (each.incident->closedBy == ClosedBy::Recovered)
            places.emplace(each.lane->id(), Triaged::Place{places.size(), nullptr, &each});
    return triaged;
}

} // namespace

const Triaged::Place* Triaged::placeOf(const LaneVerdict& verdict) const {
    const auto found = places.find(verdict.lane->id());
    if (found == places.end())
        return nullptr;
    const Place& place = found->second;
    const Reason reason = place.concern != nullptr ? place.concern->verdict->reason : Reason::Succeeded;
    return reason == verdict.reason ? &place : nullptr;
}

const Concern* Triaged::concernOf(const LaneVerdict& verdict) const {
    const Place* place = placeOf(verdict);
    return place != nullptr ? place->concern : nullptr;
}

Inbox::Inbox(Session& session) : session_(session) {
    connect(&session, &Session::opened, this, [this] {
        reading_.cancel();
        judging_.cancel();
        staleDecisions_ = 0;
        open_.clear();
        ended_ = std::make_shared<EndedIncidents>();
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

const std::shared_ptr<const Triaged>& Inbox::triageOnShow() const {
    static const auto none = std::make_shared<const Triaged>();
    return isKnown_ && !session_.lost() && session_.moment() != Session::Moment::Chosen ? triaged_ : none;
}

void Inbox::setLookedAt(std::optional<Instant> instant) {
    lookedAt_ = instant;
    isBehind_ = true;
    refresh();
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
    reading_.start([follower = session_.follower(), timeline = session_.timeline(),
                    status = session_.present(), lookedAt = lookedAt_,
                    ended = ended_] { return readTriage(*follower, *timeline, status, lookedAt, *ended); },
                   [this](Result<std::shared_ptr<const Triaged>> triaged) { accept(std::move(triaged)); });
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

void Inbox::accept(Result<std::shared_ptr<const Triaged>> triaged) {
    isKnown_ = triaged.has_value();
    holdsUntil_ = isKnown_ ? never : session_.now() + tick;
    std::vector<Incident> fresh;
    if (isKnown_) {
        std::map<std::string_view, const Incident*> open;
        for (const LaneIncidents& lane : (*triaged)->incidents.lanes) {
            const bool hasEnded = !lane.incidents.empty() && !lane.incidents.back().isOpen();
            if (!hasEnded)
                holdsUntil_ = std::min(holdsUntil_, lane.nextChange);
            if (lane.incidents.empty() || !lane.incidents.back().isOpen())
                continue;
            open[lane.lane->id()] = &lane.incidents.back();
            if (const Remark* ack = lane.incidents.back().acknowledgementAt(readAt_))
                holdsUntil_ = std::min(holdsUntil_, ack->until);
            if (!isFirst_ && !open_.contains(lane.lane->id()))
                fresh.push_back(lane.incidents.back());
        }
        open_ = std::move(open);
        // The old triage may be the last to hold a large fleet, which takes long to free.
        auto old =
            std::make_shared<std::shared_ptr<const Triaged>>(std::exchange(triaged_, std::move(*triaged)));
        QTimer::singleShot(0, this, [old] {
            LatestJob().start([old] { return std::exchange(*old, nullptr) != nullptr; }, [](bool) {});
        });
        isFirst_ = false;
    }
    Q_EMIT changed();
    if (!fresh.empty())
        Q_EMIT incidentsOpened(fresh);
    if (isKnown_)
        refresh();
}

} // namespace stillgreen::ui
