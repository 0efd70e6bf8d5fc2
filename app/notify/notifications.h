#pragma once

#include "app/present/incident_list.h"

namespace stillgreen::notify {

/// What one message said to one channel about one incident.
struct Notification {
    std::string channel;
    NoticeKind kind = NoticeKind::Opened;
    bool isUnderItsCause = false; ///< The incident was only listed under the one that caused it.
    Instant at;                   ///< When the message was accepted, or else last tried, or else written.
    bool accepted = false;
    std::string answer; ///< The receiver's last answer. Empty before the first attempt.
};

/// Notifications by incident id, oldest first.
using Notifications = std::map<std::string, std::vector<Notification>>;

/// The notifications about the incidents in `list`, up to the list's instant.
[[nodiscard]] Result<Notifications> notificationsOfIncidents(const Ledger& ledger, const IncidentList& list);

/// Names the channels that were notified, as in `ops and phone`, `ops; phone failed` or `nobody`.
[[nodiscard]] Piece toldInWords(std::span<const Notification> notifications);

} // namespace stillgreen::notify
