#include "app/notify/posting.h"
#include "core/base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

/// The labels are an alert's identity, so they have only what cannot change.
Json alertOf(const Attempt& attempt, const Notice& notice, Instant endsAt) {
    constexpr std::size_t longestDescription = 8000;
    Json alert{
        {"labels",
         {{"alertname", "Stillgreen"}, {"incident", notice.incident}, {nameOf(notice.topic), notice.label}}},
        {"annotations",
         {{"summary", notice.headline},
          {"description", shortened(notice.text, longestDescription)},
          {"reason", notice.reason}}},
        {"startsAt", toJson(std::min(notice.openedAt, endsAt))},
        {"endsAt", toJson(endsAt)}};
    if (const std::string link = attempt.linkTo(notice); !link.empty())
        alert["generatorURL"] = link;
    return alert;
}

/// Alertmanager tells its receivers only of an alert that fires, so a report fires for a quarter of an hour.
Json alertOfReport(const Attempt& attempt, const Notice& report) {
    Json alert = alertOf(attempt, report, attempt.now + std::chrono::minutes(15));
    alert["labels"].update(
        {{"alertname", "StillgreenReport"}, {"severity", "info"}, {"report", report.subject}});
    alert["startsAt"] = toJson(attempt.now);
    return alert;
}

/// `latestEnd` is the latest instant at which a closed alert is said to have ended.
Json alertsOf(const Attempt& attempt, std::span<const Notice> notices, Instant latestEnd) {
    constexpr Instant longAgo{std::chrono::sys_days{std::chrono::year{2000} / 1 / 1}};
    Json alerts = Json::array();
    for (const Notice& notice : notices) {
        if (notice.kind != NoticeKind::Closed) {
            // Alertmanager resolves an alert at its `endsAt`. An open alert gets a distant one, or an outage
            // of Stillgreen would look like a recovery.
            alerts.push_back(alertOf(attempt, notice, attempt.now + std::chrono::days(365)));
            continue;
        }
        // Alertmanager keeps the later of two ends unless the new one has passed by its own clock. An end
        // that has passed by any clock removes the distant one, and the true end then replaces it.
        alerts.push_back(alertOf(attempt, notice, longAgo));
        alerts.push_back(alertOf(attempt, notice, std::min(notice.closedAt, latestEnd)));
    }
    return alerts;
}

/// Posts the notices in one request, or in smaller ones if that is too large. Posting an alert twice is
/// harmless.
Posted postAlerts(const Attempt& attempt, const Endpoint& endpoint, std::span<const Notice> notices,
                  Instant latestEnd) {
    Posted posted;
    for (std::size_t count = notices.size(); !notices.empty();) {
        count = std::min(count, notices.size());
        posted = postTo(attempt, endpoint, json::compact(alertsOf(attempt, notices.first(count), latestEnd)));
        if (posted.isAccepted())
            notices = notices.subspan(count);
        else if (posted.isTooLarge() && count > 1)
            count /= 2;
        else
            break;
    }
    return posted;
}

Reply sendAlerts(const Attempt& attempt, const Endpoint& endpoint) {
    // A Date header is rounded down to the second, and some servers renew it only once a second.
    constexpr std::chrono::seconds dateError(2);
    const std::vector<Notice>& notices = attempt.message.notices;
    if (attempt.message.isReport())
        return postTo(attempt, endpoint,
                      json::compact(Json::array({alertOfReport(attempt, notices.front())})))
            .reply;
    const Posted posted = postAlerts(attempt, endpoint, notices, attempt.now);
    if (!posted.isAccepted() || !posted.date)
        return posted.reply;

    // An Alertmanager whose clock is behind would keep firing closed alerts until its clock reached their
    // ends.
    std::vector<Notice> endingLater;
    std::ranges::copy_if(notices, std::back_inserter(endingLater), [&](const Notice& notice) {
        return notice.kind == NoticeKind::Closed &&
               std::min(notice.closedAt, attempt.now) > *posted.date + dateError;
    });
    if (endingLater.empty())
        return posted.reply;
    return postAlerts(attempt, endpoint, endingLater, *posted.date).reply;
}

Send configureAlertmanager(ConfigEntry& settings) {
    constexpr std::string_view route = "/api/v2/alerts";
    const std::string url = settings.url();
    std::string path = http::pathOf(url);
    path.erase(path.find_last_not_of('/') + 1);
    if (!path.ends_with(route))
        path += route;
    const Endpoint endpoint{http::withPath(url, path), settings.authorization(), Confirmation::OkOrJson};
    return [endpoint](const Attempt& attempt) { return sendAlerts(attempt, endpoint); };
}

} // namespace

const ChannelKind alertmanager{"alertmanager", "url token user password", configureAlertmanager, true};

} // namespace stillgreen::notify
