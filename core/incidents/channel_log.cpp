#include "core/incidents/channel_log.h"

#include "core/incidents/next_chance.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace stillgreen::notify {
namespace {

std::string acknowledgerOf(const Alert& alert) {
    if (alert.acknowledgement == nullptr)
        return {};
    return alert.acknowledgement->saidBy().empty() ? "somebody" : alert.acknowledgement->saidBy();
}

Notice noticeOf(const Alert& alert) {
    return {.kind = alert.isOpen() ? NoticeKind::Opened : NoticeKind::Closed,
            .topic = alert.topic,
            .subject = alert.subject,
            .incident = alert.id,
            .openedAt = alert.openedAt,
            .closedAt = alert.closedAt,
            .closedBy = alert.closedBy,
            .reason = alert.reason,
            .acknowledgedBy = acknowledgerOf(alert)};
}

/// Whether the incident is still explained by an outage. It is not once the lane has failed, or has missed
/// its next chance to run.
bool isUnderOutage(const Lane& lane, const Incident& incident, Instant now) {
    if (!incident.causedByOutage || incident.latestReason != Reason::Unobserved)
        return false;
    const Outage* outage = lane.outageDuring({distantPast, now}, true, now);
    return !incident.isOpen() || outage == nullptr || outage->until > now ||
           now < endOfNextChance(lane, outage->until, now);
}

/// Whether a lane's alert still needs a person after `instant`. It does not if it is only waiting for
/// `recoverAfter`, or for the end of a maintenance window.
bool isInTroubleAfter(const Alert& alert, Instant instant) {
    const LaneIncidents& lane = *alert.lane;
    if (alert.isOpen())
        return lane.verdict && isTrouble(lane.verdict->state());
    // The runs of a closed incident may not have been loaded, so judge only where the history is certain.
    return instant < alert.closedAt && lane.certainFrom <= alert.openedAt &&
           isTrouble(judge(*lane.lane, instant).state());
}

} // namespace

Alert Alert::of(const LaneIncidents& lane, const Incident& incident, Instant now) {
    return {.subject = incident.lane,
            .id = incident.id,
            .openedAt = incident.openedAt,
            .closedAt = incident.closedAt,
            .closedBy = std::string(incident.isOpen() ? "" : nameOf(incident.closedBy)),
            .reason = std::string(nameOf(incident.latestReason)),
            .reasonAt = incident.latestReasonAt,
            .causedBy = incident.causedBy,
            .causedByOutage = isUnderOutage(*lane.lane, incident, now),
            .inMaintenance = lane.verdict && lane.verdict->inMaintenance,
            .acknowledgement = incident.acknowledgementAt(now),
            .lane = &lane,
            .incident = &incident};
}

class ChannelLog::Comparer {
public:
    Comparer(const Routing& routing, Instant since, Instant caughtUpAt, Instant now)
        : routing_(routing), since_(since), caughtUpAt_(caughtUpAt), now_(now) {}

    Difference compare(std::span<const Alert> alerts, const std::map<std::string, Told>& told) && {
        for (const Alert& alert : alerts)
            all_.push_back(&alert);
        // A cause opens no later than what it causes, and so comes first.
        std::ranges::stable_sort(
            all_, {}, [](const Alert* each) { return std::pair(each->openedAt, !each->causedBy.empty()); });
        gatherOutages();
        for (const Alert* alert : all_) {
            byId_.emplace(alert->id, alert);
            bySubject_[{alert->topic, alert->subject}].push_back(alert);
        }

        for (const auto& [id, each] : told)
            if (each.notice.kind == NoticeKind::Closed)
                passOver(each);
        for (const auto& [id, each] : told)
            if (each.notice.kind != NoticeKind::Closed)
                followUp(each);
        for (const Alert* alert : all_)
            introduce(*alert);
        return std::move(difference_);
    }

private:
    /// What the channel has been told of an alert, and the item that is about to tell it more.
    struct Heard {
        const Told* told = nullptr;
        std::optional<std::size_t> item;
    };

    std::optional<Terms> termsOf(const Alert& alert) const {
        return alert.topic == Topic::Outage ? outageTerms_.at(&alert) : routing_(alert);
    }

    bool isHeld(const Alert& alert) const { return termsOf(alert).value_or(Terms()).heldUntil > now_; }

    /// Counts a change as held, and returns true, if `terms` make it wait for a route's hours.
    bool holds(const std::optional<Terms>& terms) {
        if (!terms || terms->heldUntil <= now_)
            return false;
        Difference::Held& held = difference_.held;
        ++held.count;
        held.until = std::min(held.until, terms->heldUntil);
        return true;
    }

    /// Like `holds`, for the first news of `alert`. The channel does not catch up past the opening of such an
    /// alert, since late evidence may show that it closed at any time after that.
    bool holdsNews(const Alert& alert) {
        if (!holds(termsOf(alert)))
            return false;
        Instant& since = difference_.held.since;
        since = std::min({since, alert.closedAt, std::max(alert.openedAt, caughtUpAt_)});
        return true;
    }

    /// Groups the alerts caused by an outage. Those whose incidents overlap become one outage alert.
    void gatherOutages() {
        std::vector<const Alert*> outages;
        for (const Alert* alert : all_) {
            const std::optional<Terms> terms = alert->causedByOutage ? routing_(*alert) : std::nullopt;
            if (!terms)
                continue;
            if (outages.empty() || outages.back()->closedAt < alert->openedAt) {
                outages.push_back(&difference_.outages.emplace_back(
                    Alert{Topic::Outage, "outage", "outage-" + alert->id, alert->openedAt, distantPast, "",
                          alert->reason, alert->openedAt}));
                outageTerms_.emplace(outages.back(), *terms);
            }
            Alert& outage = difference_.outages.back();
            Instant& heldUntil = outageTerms_.at(&outage).heldUntil;
            heldUntil = std::min(heldUntil, terms->heldUntil);
            if (alert->isOpen() && (!outage.isOpen() || alert->acknowledgement == nullptr))
                outage.acknowledgement = alert->acknowledgement;
            if (alert->closedAt > outage.closedAt)
                std::tie(outage.closedAt, outage.closedBy) = std::tie(alert->closedAt, alert->closedBy);
            outageOf_.emplace(alert, &outage);
        }
        all_.insert(all_.begin(), outages.begin(), outages.end());
    }

    /// The current alerts that `notice` could be about. Late evidence may move an incident's opening, and so
    /// change its id, so an alert also matches by subject and time.
    std::vector<const Alert*> overlapping(const Notice& notice, Instant until) const {
        std::vector<const Alert*> found;
        if (const auto same = byId_.find(notice.incident); same != byId_.end())
            found.push_back(same->second);
        if (const auto others = bySubject_.find({notice.topic, notice.subject});
            others != bySubject_.end() && notice.topic <= Topic::Outage)
            std::ranges::copy_if(others->second, std::back_inserter(found), [&](const Alert* each) {
                return each->openedAt <= until && each->closedAt > notice.openedAt;
            });
        return found;
    }

    /// Counts as heard the alerts whose closing was told. A lane's incident is news again if late evidence
    /// shows that it went on after that message.
    void passOver(const Told& told) {
        for (const Alert* alert : overlapping(told.notice, told.notice.closedAt - tick))
            if (!alert->isOpen() && (alert->topic != Topic::Lane || alert->closedAt <= told.at))
                heard_.emplace(alert, Heard{&told});
    }

    std::size_t owe(Notice notice, const Alert* alert, Instant happenedAt) {
        const Terms terms =
            (alert != nullptr ? termsOf(*alert) : std::nullopt).value_or(Terms{.wait = Duration::zero()});
        const Duration wait = notice.kind == NoticeKind::Reminder ? Duration::zero() : terms.wait;
        difference_.dueAt = std::min(difference_.dueAt, happenedAt + wait);
        difference_.items.push_back({std::move(notice), alert});
        return difference_.items.size() - 1;
    }

    std::size_t oweUpdate(NoticeKind kind, const Told& told, const Alert& alert, Instant happenedAt) {
        Notice notice = noticeOf(alert);
        notice.kind = kind;
        notice.incident = told.notice.incident;
        notice.host = told.notice.host;
        return owe(std::move(notice), &alert, happenedAt);
    }

    /// The `closedBy` for an alert that was announced and no longer exists.
    std::string_view endOfVanished(const Told& told) const {
        if (told.notice.topic > Topic::Outage)
            return "resolved";
        // The outage was real if its lanes' incidents still exist, and have only become trouble of their own.
        const bool isOutlasted =
            told.notice.topic == Topic::Outage &&
            std::ranges::any_of(told.caused, [&](const std::string& id) { return byId_.contains(id); });
        return isOutlasted ? nameOf(ClosedBy::Changed) : "corrected";
    }

    /// Adds the update, if any, for an alert that the channel believes to be open. A channel that was told of
    /// an opening is always told of the closing, even if the routes have changed.
    void followUp(const Told& told) {
        const std::vector<const Alert*> candidates = overlapping(told.notice, told.at);
        if (candidates.empty()) {
            Notice notice = told.notice;
            notice.kind = NoticeKind::Closed;
            notice.closedAt = now_;
            notice.closedBy = endOfVanished(told);
            const Alert vanished{notice.topic, notice.subject, notice.incident, notice.openedAt, now_};
            if (!holds(routing_(vanished)))
                owe(std::move(notice), nullptr, now_);
            return;
        }

        const Alert& alert = *candidates.front();
        Heard& heard = heard_[&alert] = {&told};
        const std::optional<Terms> terms = termsOf(alert);
        const bool isReminderDue =
            terms && terms->remind > Duration::zero() && now_ >= told.acceptedAt + terms->remind;
        const auto update = [&](NoticeKind kind, Instant happenedAt) {
            if (!holds(terms))
                heard.item = oweUpdate(kind, told, alert, happenedAt);
        };
        if (!alert.isOpen())
            update(NoticeKind::Closed, alert.closedAt);
        else if (alert.acknowledgement != nullptr &&
                 noticeOf(alert).acknowledgedBy != told.notice.acknowledgedBy)
            update(NoticeKind::Acknowledged, alert.acknowledgement->at);
        else if (alert.reason != told.notice.reason)
            update(NoticeKind::Changed, alert.reasonAt);
        else if (isReminderDue && alert.acknowledgement == nullptr && !alert.inMaintenance)
            update(NoticeKind::Reminder, now_);
    }

    const Alert* causeOf(const Alert& alert) const {
        if (const auto outage = outageOf_.find(&alert); outage != outageOf_.end())
            return outage->second;
        const auto candidates = bySubject_.find({Topic::Lane, alert.causedBy});
        if (candidates == bySubject_.end())
            return nullptr;
        const auto found = std::ranges::find_if(candidates->second, [&](const Alert* each) {
            return Span{each->openedAt, each->closedAt}.contains(alert.openedAt);
        });
        return found != candidates->second.end() ? *found : nullptr;
    }

    /// The alert under which the channel hears of a cause: the cause itself, or the outage that it is part
    /// of. Null if the channel does not hear of it, or not until a route's hours begin.
    const Alert* bearerOf(const Alert& cause) const {
        if (heard_.contains(&cause))
            return isHeld(cause) ? nullptr : &cause;
        const auto outage = outageOf_.find(&cause);
        if (outage == outageOf_.end() || !heard_.contains(outage->second) || isHeld(*outage->second))
            return nullptr;
        return outage->second;
    }

    /// When an alert that has outlasted its cause gets a notification of its own.
    Instant dueAfter(const Alert& cause, const Alert& alert, const Terms& terms) const {
        const Instant chance = endOfNextChance(*alert.lane->lane, cause.closedAt, now_);
        if (terms.remind == Duration::zero())
            return chance < never ? chance : cause.closedAt + Terms().remind;
        const Alert* bearer = bearerOf(cause);
        const Told* told = bearer != nullptr ? heard_.at(bearer).told : nullptr;
        const Instant from = std::min(told != nullptr ? told->acceptedAt : never, cause.closedAt);
        return std::min(chance, from + ((cause.closedAt - from) / terms.remind + 1) * terms.remind);
    }

    /// The cause's next incident, if it opened by `until` and the channel hears of it; else null.
    const Alert* relapseOf(const Alert& cause, Instant until) {
        for (const Alert* each : bySubject_.at({cause.topic, cause.subject})) {
            if (each->openedAt < cause.closedAt || each->closedAt <= cause.closedAt || each->openedAt > until)
                continue;
            introduce(*each);
            return bearerOf(*each) != nullptr ? each : nullptr;
        }
        return nullptr;
    }

    /// Lists `alert` as caused by `bearer`. When a cause closes, the alerts that are still open are listed
    /// again, so that the notice does not read as the end of all trouble.
    void listUnder(const Alert& bearer, const Alert& alert) {
        Heard& heard = heard_.at(&bearer);
        const bool isRepeated = alert.isOpen() && !bearer.isOpen();
        if (heard.told != nullptr && (heard.told->notice.kind == NoticeKind::Closed ||
                                      (heard.told->caused.contains(alert.id) && !isRepeated)))
            return;
        // An alert outside its hours is listed in a notice that goes anyway, but causes none.
        if (!heard.item && holdsNews(alert))
            return;
        if (heard.told != nullptr && !heard.item)
            heard.item = oweUpdate(NoticeKind::Changed, *heard.told, bearer, alert.openedAt);
        difference_.items[*heard.item].caused.push_back(&alert);
        difference_.items[*heard.item].notice.caused.push_back(alert.id);
    }

    /// Adds the first notice of an alert, or lists the alert under its cause.
    void introduce(const Alert& alert) {
        if (heard_.contains(&alert) || alert.closedAt < since_ || !introduced_.insert(&alert).second)
            return;
        const std::optional<Terms> terms = termsOf(alert);
        if (!terms)
            return;
        const auto sendAlone = [&](Instant happenedAt) {
            if (holdsNews(alert))
                return;
            Notice notice = noticeOf(alert);
            notice.host = alert.host ? alert.host->name : "";
            if (terms->wait > Duration::zero())
                happenedAt = std::max(happenedAt, alert.hostKnownAt);
            heard_[&alert].item = owe(std::move(notice), &alert, happenedAt);
        };
        const Alert* cause = causeOf(alert);
        // If this channel does not hear of the cause, it is told of the alert directly. The exception is an
        // escalation channel whose cause has closed, which waits as if the cause had reached it.
        if (cause == nullptr || (bearerOf(*cause) == nullptr && (cause->isOpen() || !terms->isEscalation))) {
            sendAlone(alert.openedAt);
            return;
        }
        while (alert.closedAt > cause->closedAt) {
            const Instant dueAt = dueAfter(*cause, alert, *terms);
            if (const Alert* relapse = relapseOf(*cause, std::min(dueAt, alert.closedAt - tick))) {
                cause = relapse;
                continue;
            }
            if (dueAt > now_ || !isInTroubleAfter(alert, dueAt))
                break;
            sendAlone(dueAt);
            return;
        }
        if (const Alert* bearer = bearerOf(*cause))
            listUnder(*bearer, alert);
    }

    const Routing& routing_;
    Instant since_;
    Instant caughtUpAt_;
    Instant now_;
    Difference difference_;
    std::vector<const Alert*> all_;
    std::unordered_map<std::string_view, const Alert*> byId_;
    std::map<std::pair<Topic, std::string_view>, std::vector<const Alert*>> bySubject_;
    std::unordered_map<const Alert*, Heard> heard_;
    std::unordered_set<const Alert*> introduced_;
    std::unordered_map<const Alert*, const Alert*> outageOf_;
    std::unordered_map<const Alert*, Terms> outageTerms_;
};

/// A closed alert is forgotten once it is no longer compared: after two days, or after 32 for a cause, whose
/// dependants may run monthly.
Instant ChannelLog::expiryOf(const Told& told) {
    if (told.notice.kind != NoticeKind::Closed && told.notice.closedAt == never)
        return never;
    const Instant closedAt = unlessNever(told.notice.closedAt).value_or(told.at);
    return std::max(closedAt, told.at) + std::chrono::days(told.caused.empty() ? 2 : 32);
}

void ChannelLog::forgetExpired() {
    for (; !expiries_.empty() && expiries_.begin()->first < caughtUpAt_; expiries_.erase(expiries_.begin()))
        if (const auto told = told_.find(expiries_.begin()->second);
            told != told_.end() && expiryOf(told->second) < caughtUpAt_)
            told_.erase(told);
}

void ChannelLog::add(const Message& message) {
    const auto noteExpiry = [&](const Told& told) {
        if (const Instant expiry = expiryOf(told); expiry < never)
            expiries_.emplace(expiry, told.notice.incident);
    };
    if (message.restored) {
        for (const Notice& notice : message.notices)
            if (const auto told = told_.find(notice.incident);
                told == told_.end() || told->second.at < message.at)
                noteExpiry(told_[notice.incident] = {notice, message.at, message.at});
        return;
    }
    if (message.isReport()) {
        lastReportEnds_[message.notices.front().label] = message.notices.front().closedAt;
        queue_.add(message);
        return;
    }
    writtenAt_ = message.at;
    caughtUpAt_ = std::min(message.at, message.heldSince);
    forgetExpired();

    for (const Notice& notice : message.notices) {
        Told& told = told_.try_emplace(notice.incident, Told{.acceptedAt = message.at}).first->second;
        if (notice.kind == NoticeKind::Opened)
            told.caused.clear();
        told.caused.insert(notice.caused.begin(), notice.caused.end());
        told.notice = notice;
        told.notice.caused.clear();
        told.at = message.at;
        if (notice.kind != NoticeKind::Closed)
            told.acceptedAt = message.at;
        noteExpiry(told);
    }
    if (!message.notices.empty())
        queue_.add(message);
}

void ChannelLog::add(const Delivery& delivery) {
    // Reminders count from when the message first got through, however long some part of it takes.
    const DeliveryQueue::Entry* entry = queue_.find(delivery.message);
    if (entry != nullptr && !entry->goesInParts() && (delivery.accepted || !delivery.deferredParts.empty()))
        for (const Notice& notice : entry->message.notices)
            if (const auto told = told_.find(notice.incident);
                told != told_.end() && notice.kind != NoticeKind::Closed)
                told->second.acceptedAt = delivery.at;
    queue_.add(delivery);
}

Instant ChannelLog::lastReportEnd(const std::string& name) const {
    const auto found = lastReportEnds_.find(name);
    return found != lastReportEnds_.end() ? found->second : distantPast;
}

std::vector<Notice> ChannelLog::open() const {
    std::vector<Notice> notices;
    for (const auto& [id, told] : told_)
        if (told.notice.kind != NoticeKind::Closed)
            notices.push_back(told.notice);
    return notices;
}

Difference ChannelLog::differenceFrom(std::span<const Alert> alerts, const Routing& routing, Instant since,
                                      Instant now) const {
    return Comparer(routing, since, caughtUpAt_.value_or(now), now).compare(alerts, told_);
}

void ChannelLog::assignThreads(Message& message, const std::map<std::string, Instant>& heardAt) const {
    const auto earlierOf = [&](const Notice& notice) -> const Notice* {
        const auto told = told_.find(notice.incident);
        if (told == told_.end() || told->second.notice.kind == NoticeKind::Closed)
            return nullptr;
        return &told->second.notice;
    };
    const auto alertOf = [](const Notice& notice) {
        return std::pair(notice.thread, notice.groupSize > mostAlertsAtOnce ? "" : notice.host);
    };
    std::map<std::pair<std::string, std::string>, std::size_t> unclosed;
    std::map<std::string, const Notice*> byHost; // One open notice for each host that is still silent.
    for (const auto& [id, told] : told_) {
        if (told.notice.kind == NoticeKind::Closed)
            continue;
        ++unclosed[alertOf(told.notice)];
        const auto heard = heardAt.find(told.notice.host);
        const bool isStillSilent = heard != heardAt.end() && heard->second < told.notice.openedAt;
        if (isStillSilent && told.notice.groupSize <= mostAlertsAtOnce)
            byHost.emplace(told.notice.host, &told.notice);
    }

    const auto threadStarterOf = [&](const Notice& notice) {
        const Notice* earlier = earlierOf(notice);
        const auto ofHost = byHost.find(notice.host);
        return earlier == nullptr && ofHost != byHost.end() ? ofHost->second : earlier;
    };
    const std::int64_t groupSize = std::ranges::count(message.notices, nullptr, threadStarterOf);
    for (Notice& notice : message.notices) {
        const Notice* earlier = earlierOf(notice);
        const Notice* starter = threadStarterOf(notice);
        notice.thread = starter != nullptr ? starter->thread : message.id;
        notice.groupSize = starter != nullptr ? starter->groupSize : groupSize;
        notice.label = earlier != nullptr ? earlier->label : notice.subject;
        if (earlier == nullptr)
            ++unclosed[alertOf(notice)];
    }
    for (Notice& notice : message.notices)
        notice.endsThread = notice.kind == NoticeKind::Closed && --unclosed[alertOf(notice)] == 0;
}

} // namespace stillgreen::notify
