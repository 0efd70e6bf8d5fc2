#include "app/notify/message_text.h"
#include "app/notify/posting.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/incidents/channel_log.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

/// One request to PagerDuty. `part` names it within its message, by its alert's key and its action.
struct PagerEvent {
    std::string part;
    Json body;
};

/// Whether the notice shares a PagerDuty alert with others, as the incidents of one silent host do, and many
/// that open together. The alert is resolved when the last of them closes.
bool sharesAlert(const Notice& notice) {
    return notice.groupSize > mostAlertsAtOnce || !notice.host.empty();
}

std::string alertKeyOf(const Notice& notice) {
    if (notice.groupSize > mostAlertsAtOnce)
        return "stillgreen-" + notice.thread;
    if (notice.host.empty())
        return "stillgreen-" + notice.incident;
    // The host's name is hashed, since it may be long or contain a space.
    return fmt::format("stillgreen-{}-{}", notice.thread, sha256(notice.host).substr(0, 8));
}

Json triggerOf(const Attempt& attempt, const Notice& notice) {
    const bool isLargeGroup = notice.groupSize > mostAlertsAtOnce;
    Message group{attempt.message.id, attempt.message.channel, attempt.message.at};
    if (sharesAlert(notice))
        std::ranges::copy_if(
            attempt.message.notices, std::back_inserter(group.notices),
            [key = alertKeyOf(notice)](const Notice& each) { return alertKeyOf(each) == key; });
    else
        group.notices = {notice};
    const bool isOver = std::ranges::all_of(
        group.notices, [](const Notice& each) { return each.kind == NoticeKind::Closed; });
    const bool isAlone = group.notices.size() == 1;
    const std::string& source = notice.host.empty() ? notice.subject : notice.host;
    Json event{
        {"payload",
         {{"summary", shortened(isAlone ? notice.headline : titleOf(group), 1000)},
          {"source", isLargeGroup ? "stillgreen" : shortened(source, 250)},
          {"severity", isOver ? "info" : "error"},
          {"custom_details",
           {{"text", isAlone ? shortened(notice.text, 100'000)
                             : textOf({group, attempt.now, attempt.linkTo, attempt.deadline}, 100'000)}}}}}};
    if (const std::string link = attempt.linkTo(notice); !link.empty())
        event["links"] = Json::array({{{"href", link}, {"text", "Open in Stillgreen"}}});
    return event;
}

/// The events that are not yet delivered. Each alert's events stay in order, since a trigger after a resolve
/// opens a new alert.
std::vector<PagerEvent> pagerEventsOf(const Attempt& attempt) {
    std::vector<PagerEvent> events;
    std::set<std::string> named;
    for (const Notice& notice : attempt.message.notices) {
        const std::string key = alertKeyOf(notice);
        const auto add = [&](const std::string& action) {
            std::string part = fmt::format("{} {}", key, action);
            if (!named.insert(part).second || !attempt.resumption.isOwed(part))
                return;
            Json body = action == "trigger" ? triggerOf(attempt, notice) : Json::object();
            body.update({{"event_action", action}, {"dedup_key", key}});
            events.push_back({std::move(part), std::move(body)});
        };
        const bool isLargeGroup = notice.groupSize > mostAlertsAtOnce;
        const bool isNew = notice.thread == attempt.message.id || notice.kind == NoticeKind::Opened;
        const bool isUpdate = notice.kind == NoticeKind::Changed || notice.kind == NoticeKind::Reminder;
        if (isNew || (isUpdate && !isLargeGroup))
            add("trigger");
        if (sharesAlert(notice) ? notice.endsThread : notice.kind == NoticeKind::Closed)
            add("resolve");
        else if (!isLargeGroup && notice.kind != NoticeKind::Closed && !notice.acknowledgedBy.empty())
            add("acknowledge");
    }
    return events;
}

/// Whether PagerDuty objects to the event itself. It answers 400 to a wrong routing key too.
bool blamesEvent(const Reply& reply) {
    const std::string answer = asciiLower(reply.text);
    return (answer.starts_with("400") || answer.starts_with("413")) && !contains(answer, "routing key") &&
           !contains(answer, "'routing_key'");
}

/// One attempt's requests, and what has come of them so far.
class PagerAttempt {
public:
    explicit PagerAttempt(const Attempt& attempt)
        : attempt_(attempt), parts_{attempt.resumption.parts.accepted, attempt.resumption.parts.refused},
          blocked_(attempt.resumption.blocked), awaited_(attempt.resumption.awaited),
          receiverWorks_(attempt.resumption.receiverWorks) {}

    Reply send(const std::string& url, const std::string& key) && {
        for (PagerEvent& event : pagerEventsOf(attempt_)) {
            if (hasStopped_ || blocked_.contains(destinationOf(event.part))) {
                parts_.deferred.insert(event.part);
                awaited_.insert(destinationOf(event.part));
                continue;
            }
            event.body["routing_key"] = key;
            note(event.part, post(attempt_, url, json::compact(event.body)));
        }
        return conclude();
    }

private:
    void note(const std::string& part, Reply reply) {
        // PagerDuty counts calls over the last minute, and its documentation suggests this wait.
        constexpr Duration advisedWait = std::chrono::seconds(30);
        constexpr int mostErrorsInARow = 3;
        if (reply.kind == Reply::Kind::Accepted) {
            parts_.accepted.insert(part);
            acceptance_ = reply.text;
            receiverWorks_ = true;
            errorsInARow_ = 0;
            return;
        }
        blocked_.insert(destinationOf(part));
        if (blamesEvent(reply)) {
            invalid_.emplace_back(part, std::move(reply));
            return;
        }
        parts_.deferred.insert(part);
        if (reply.kind == Reply::Kind::SlowDown && reply.retryAfter == Duration::zero())
            reply.retryAfter = advisedWait;
        const bool isError = reply.kind == Reply::Kind::TryAgain;
        const bool isOutOfTime = attempt_.deadline.left() < std::chrono::milliseconds(50);
        hasStopped_ = !isError || isOutOfTime || ++errorsInARow_ == mostErrorsInARow;
        // Running out of time after some events were accepted is not a failure.
        if (!isError || !isOutOfTime || acceptance_.empty())
            failure_ = std::move(reply);
    }

    Reply conclude() {
        for (auto& [part, refusal] : invalid_) {
            // Until PagerDuty accepts some other event, the fault may be in the channel's settings, so the
            // event is retried. It is given up if a later event for the same alert is waiting.
            if (receiverWorks_ || awaited_.contains(destinationOf(part))) {
                parts_.refused.insert(part);
                continue;
            }
            parts_.deferred.insert(part);
            failure_ = failure_.value_or(refusal);
        }
        Reply reply = failure_.value_or(Reply{Reply::Kind::Unfinished, "some events are yet to be sent"});
        if (!failure_ && !parts_.refused.empty())
            reply.text =
                fmt::format("{} was permanently refused{}",
                            listed(std::vector(parts_.refused.begin(), parts_.refused.end()), "and", 2),
                            invalid_.empty() ? "" : ": " + invalid_.front().second.text);
        if (parts_.deferred.empty() && parts_.refused.empty())
            reply = {Reply::Kind::Accepted, acceptance_.empty() ? "the alert needed no update" : acceptance_};
        else if (parts_.deferred.empty())
            reply.kind = Reply::Kind::Refused;

        const bool failsAsAWhole = failure_ && failure_->kind != Reply::Kind::SlowDown && invalid_.empty() &&
                                   parts_.accepted.empty();
        if (!failsAsAWhole)
            reply.parts = std::move(parts_);
        return reply;
    }

    const Attempt& attempt_;
    Parts parts_;
    std::set<std::string> blocked_;
    std::set<std::string> awaited_;
    bool receiverWorks_;
    bool hasStopped_ = false;
    int errorsInARow_ = 0;
    std::string acceptance_;                             ///< The last answer that accepted an event.
    std::optional<Reply> failure_;                       ///< The last answer that leaves an event owed.
    std::vector<std::pair<std::string, Reply>> invalid_; ///< The events that PagerDuty objects to.
};

/// Sends a report as a change event, which PagerDuty shows on the service and which pages nobody.
Reply sendChangeEvent(const Attempt& attempt, const std::string& alertsUrl, const std::string& key) {
    constexpr std::string_view route = "/enqueue";
    std::string path = http::pathOf(alertsUrl);
    if (path.ends_with(route))
        path.insert(path.size() - route.size(), "/change");
    const Notice& report = attempt.message.notices.front();
    const Json payload{{"summary", shortened(report.headline, 1000)},
                       {"source", "stillgreen"},
                       {"timestamp", toJson(report.closedAt)},
                       {"custom_details", {{"text", report.text}}}};
    return post(attempt, http::withPath(alertsUrl, path),
                json::compact({{"routing_key", key}, {"payload", payload}}));
}

Send configurePagerDuty(ConfigEntry& settings) {
    return [url = settings.url("https://events.pagerduty.com/v2/enqueue"),
            key = settings.secret("key")](const Attempt& attempt) {
        if (attempt.message.isReport())
            return sendChangeEvent(attempt, url, key);
        return PagerAttempt(attempt).send(url, key);
    };
}

} // namespace

const ChannelKind pagerDuty{"pagerduty", "key url", configurePagerDuty};

} // namespace stillgreen::notify
