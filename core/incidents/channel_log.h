#pragma once

#include "core/incidents/delivery_queue.h"
#include "core/incidents/incidents.h"

#include <deque>
#include <functional>
#include <set>

/// Works out which notifications a channel still needs, by comparing the current incidents with what the
/// channel has been told. Nothing depends on having seen a change happen, so a crash or a late event needs no
/// special case.
namespace stillgreen::notify {

/// If one message announces more incidents than this, a receiver that keeps alerts gets one alert for them
/// all.
inline constexpr std::int64_t mostAlertsAtOnce = 10;

/// Something that a channel may be told of: an incident, a stale decision, a request for approval or a
/// dashboard that is false green.
struct Alert {
    Topic topic = Topic::Lane;
    std::string subject;
    std::string id;
    Instant openedAt;
    Instant closedAt = never;
    std::string closedBy;
    std::string reason;
    Instant reasonAt;
    std::string causedBy; ///< The subject of the alert that caused this one, or empty.
    bool causedByOutage = false;
    bool inMaintenance = false;
    const Remark* acknowledgement = nullptr;

    const LaneIncidents* lane = nullptr; ///< `lane` and `incident` are set only if the topic is Lane.
    const Incident* incident = nullptr;
    std::string description; ///< Set only if the topic is not Lane.

    /// A host on which several lanes are missing, and that has reported nothing since.
    struct SilentHost {
        std::string name;
        Instant heardAt;
        std::size_t missingLanes = 0;
    };

    std::optional<SilentHost> host; ///< The silent host that this lane is missing from, if any.
    /// When the host's other late lanes will be missing too. The first message waits until then.
    Instant hostKnownAt = distantPast;

    /// The alert for a lane's incident. It points into `lane` and `incident`, which must outlive it.
    [[nodiscard]] static Alert of(const LaneIncidents& lane, const Incident& incident, Instant now);

    bool isOpen() const { return closedAt == never; }
};

/// The timing that a route sets for notifying a channel.
struct Terms {
    Duration wait = std::chrono::seconds(30);
    Duration remind = std::chrono::hours(4); ///< Zero for never.
    bool isEscalation = false;               ///< The alert reaches this channel only by escalation.
    Instant heldUntil = distantPast;         ///< Outside the route's hours: when they next begin.
};

/// Gives the terms on which an alert goes to one channel, or nothing if no route sends it there now.
using Routing = std::function<std::optional<Terms>(const Alert&)>;

/// The difference between how things stand and what a channel has been told.
struct Difference {
    struct Item {
        Notice notice; ///< Its text is not filled in yet.
        /// Null if late evidence erased the alert, or it no longer exists.
        const Alert* alert = nullptr;
        std::vector<const Alert*> caused; ///< The alerts to list as caused by this one.
    };

    std::vector<Item> items;
    Instant dueAt = never;     ///< When the first item has waited long enough. All items are sent together.
    std::deque<Alert> outages; ///< Each stands for the lanes that one outage left unobserved.

    /// The changes that wait for a route's hours, and so are not among `items`.
    struct Held {
        std::size_t count = 0;
        Instant until = never; ///< When the first of them may go.
        Instant since = never; ///< From when the alerts that were never announced are pending.
    };

    Held held;
};

/// What one channel has been told, and which messages it has yet to accept. It is built by replaying the
/// ledger's messages and deliveries in order, and reads no clock and no disk.
class ChannelLog {
public:
    void add(const Message& message);
    void add(const Delivery& delivery);

    const DeliveryQueue& queue() const { return queue_; }
    /// The last instant at which every pending notice had been put in a message. Empty for a new channel.
    std::optional<Instant> caughtUpAt() const { return caughtUpAt_; }
    /// When the last message other than a report was written. Empty for a new channel. A sender writes no
    /// such message while a report is owed, so every report that was due by then has been written too.
    std::optional<Instant> writtenAt() const { return writtenAt_; }
    /// The end of the period of the last report called `name`, or `distantPast`.
    Instant lastReportEnd(const std::string& name) const;
    /// The last notice of each alert that the channel believes to be open.
    std::vector<Notice> open() const;

    /// The notices that the channel needs to catch up with `alerts`. An alert that closed before `since` and
    /// was never announced is ignored. The result points into `alerts`.
    [[nodiscard]] Difference differenceFrom(std::span<const Alert> alerts, const Routing& routing,
                                            Instant since, Instant now) const;

    /// Sets each notice's thread, which is the message that first announced its alert or its silent host,
    /// and whether it is the last to close among those that share an alert. `heardAt` gives the time of each
    /// silent host's last report.
    void assignThreads(Message& message, const std::map<std::string, Instant>& heardAt) const;

private:
    class Comparer;

    struct Told {
        Notice notice;
        Instant at;
        Instant acceptedAt;           ///< Reminders count from here. A closing does not move it.
        std::set<std::string> caused; ///< The ids already listed as caused by this alert.
    };

    static Instant expiryOf(const Told& told);
    void forgetExpired();

    std::map<std::string, Told> told_; ///< By the alert's id.
    /// When each closed alert can be forgotten. An entry is out of date if the alert was told of again.
    std::multimap<Instant, std::string> expiries_;
    DeliveryQueue queue_;
    std::optional<Instant> caughtUpAt_;
    std::optional<Instant> writtenAt_;
    std::map<std::string, Instant> lastReportEnds_;
};

} // namespace stillgreen::notify
