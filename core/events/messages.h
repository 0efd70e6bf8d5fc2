#pragma once

#include "core/base/names.h"
#include "core/time/instant.h"

#include <memory>
#include <string>
#include <vector>

/// The record of what each channel has been told.
namespace stillgreen {

/// What a notification can be about.
enum class Topic { Lane, Outage, Decision, Approval, Dashboard, Report };

constexpr auto namesOf(Topic /*tag*/) {
    return nameList("lane", "outage", "decision", "approval", "dashboard", "report");
}

enum class NoticeKind { Opened, Changed, Reminder, Acknowledged, Closed };

constexpr auto namesOf(NoticeKind /*tag*/) {
    return nameList("opened", "changed", "reminder", "acknowledged", "closed");
}

/// One change to an incident, as part of a message. It holds enough to send the message again, and to know
/// later what the channel was told. A scheduled report is one closed notice, whose times are those of its
/// period.
struct Notice {
    NoticeKind kind = NoticeKind::Opened;
    Topic topic = Topic::Lane;
    std::string subject;  ///< The lane's id, the decision's label, the request's id or the dashboard's name.
    std::string incident; ///< The id that the channel was first given. Late evidence does not change it.
    Instant openedAt;
    Instant closedAt = never;
    std::string closedBy;
    std::string reason; ///< The incident's latest reason.
    std::string acknowledgedBy;
    std::vector<std::string> caused; ///< The incidents that the notice lists as caused by this one.

    std::string thread;         ///< The id of the message that first announced the incident.
    std::string label;          ///< The subject's name in that first message, kept across renames.
    std::int64_t groupSize = 0; ///< How many new incidents that first message announced.
    bool endsThread = false;    ///< Whether this notice closes the last of those incidents.

    std::string headline;
    std::string text;    ///< The headline, and any further lines.
    std::string details; ///< The incident, in JSON.
    std::string host;    ///< The host that the lane runs on, if that host seems to be down.
    std::string html;    ///< For a report: the text in HTML, for mail.
};

/// A notification to one channel. It is stored before it is sent, so that every attempt has the same id and
/// text. A message with no notices is not sent: it records that the channel was up to date at that instant.
struct Message {
    std::string id;
    std::string channel;
    Instant at;
    std::string standing;
    std::vector<Notice> notices;
    /// A restored message is not sent. It records what the channel had been told before the ledger was
    /// restored from an earlier copy.
    bool restored = false;
    /// From when the incidents are pending that this message left out, to wait for a route's hours.
    Instant heldSince = never;

    bool isReport() const { return !notices.empty() && notices.front().topic == Topic::Report; }
};

/// One attempt to send a message.
struct Delivery {
    std::string message;
    std::string channel;
    Instant at;
    bool accepted = false;
    std::string answer; ///< The receiver's response, or why there was none.
    Instant retryAt = never;
    bool wasThrottled = false; ///< The receiver only asked for fewer requests.
    /// The recipients or requests of the message that the receiver has accepted so far, those that it has
    /// refused, and those that are still owed.
    std::vector<std::string> acceptedParts;
    std::vector<std::string> refusedParts;
    std::vector<std::string> deferredParts;
};

} // namespace stillgreen
