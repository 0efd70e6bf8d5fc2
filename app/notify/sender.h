#pragma once

#include "app/notify/adviser.h"
#include "app/notify/alerts.h"
#include "app/notify/bookmark.h"
#include "app/notify/message_log.h"
#include "app/workspace/follower.h"
#include "core/ledger/leases.h"

#include <future>

namespace stillgreen::notify {

/// Sends pending notifications to each channel whose lease it holds, and records them in the ledger. It reads
/// no clock: its owner calls `step`. Each attempt has its own thread, so no channel waits for another. It is
/// for one thread at a time.
class Sender {
public:
    struct ChannelState {
        std::string name;
        std::size_t owed = 0;     ///< Changes that the channel has not accepted yet.
        std::size_t accepted = 0; ///< Messages that the channel has accepted from this sender.
        Instant dueAt = never;    ///< When the next attempt is.
        std::string failure;      ///< The last answer, while attempts fail or a part stands refused.
        bool isSentHere = false;  ///< False if another process holds the channel's lease.
        Difference::Held held;    ///< The changes that wait for a route's hours. They are not among `owed`.
    };

    struct Progress {
        bool isSender = false; ///< This process sends to at least one channel.
        bool isBusy = false;   ///< An attempt is under way, or the next step has something to do.
        Instant wakeAt = never;
        std::vector<ChannelState> channels;
        std::vector<std::string>
            warnings; ///< Lost events, an unknown list of holidays, or an unsaved bookmark.
    };

    enum class Pace {
        Usual,
        Once,    ///< A message that has failed is not tried again.
        OnceNow, ///< Like Once, and waits and back-offs are skipped.
    };

    Sender(Ledger ledger, std::shared_ptr<const Settings> settings, Pace pace = Pace::Usual);
    Sender(const Sender&) = delete;
    Sender& operator=(const Sender&) = delete;
    /// Cancels the attempts that are under way. The next sender repeats them.
    ~Sender();

    /// Keeps a Bookmark, to notice when the ledger goes back to an earlier copy. A server always keeps it;
    /// any other sender only while it has a channel or a heartbeat.
    void keepBookmark(bool isServer);

    /// Replaces the settings. Messages that were failing are tried again at once.
    void configure(std::shared_ptr<const Settings> settings);

    [[nodiscard]] Result<Progress> step(Instant now);
    /// Brings the bookmark up to date with what was stored since the last step. It sends nothing.
    void finish(Instant now);
    /// Returns once no attempt is under way, or after `most`.
    void awaitAttempts(Duration most);

private:
    struct Outbox {
        ChannelLog log;
        std::future<Reply> attempt;
        std::string attempted; ///< The id of the message in flight, or empty if it only repeats open alerts.
        std::optional<Reply> reply;         ///< A reply that is not yet stored.
        std::set<std::string> skipsBackOff; ///< The ids of the messages to try again at once.
        std::set<std::string> failedHere; ///< The ids of the messages not to retry, unless the pace is Usual.
        Instant repeatedAt = distantPast;
        Instant reportDueAt = never;
        ChannelState state;

        Instant nextMessageAt() const { return std::min({state.dueAt, state.held.until, reportDueAt}); }
    };

    Result<void> takeStep(Instant now);
    Result<void> seekLeases(Instant now);
    bool sendsTo(const std::string& channel) const;
    Result<bool> noticeLoss(Instant now);
    Result<Feed> follow(Instant now);
    Result<bool> updateAlerts(const Feed& feed, Instant now);
    bool laneExists(const std::string& id) const;
    Result<void> storeReply(const std::string& channel, Outbox& outbox, Instant now);
    Result<void> updateLaneOf(const std::string& channel, const Outbox& outbox, Instant now);
    Result<void> retireLaneOf(const std::string& channel, const Outbox& outbox, Instant now);
    Result<void> readHolidays();
    std::optional<Terms> termsFor(const Alert& alert, const std::string& channel, Instant now) const;
    Result<void> write(const Message& message, Outbox& outbox, Instant now);
    Result<void> composeFor(const Channel& channel, Outbox& outbox, Instant now);
    const DeliveryQueue::Entry* nextToTry(const Outbox& outbox, Instant now) const;
    void attemptIfDue(const Channel& channel, Outbox& outbox, Instant now);
    void start(const Channel& channel, Outbox& outbox, Message message, Resumption resumption, Instant now);
    void advanceBookmark(bool alertsMayDiffer, Instant now);
    void sendHeartbeat(Instant now);
    Result<void> store(const Ledger& ledger, std::vector<Event> events, Instant now);
    Progress progress(Instant now) const;

    Ledger ledger_;
    std::shared_ptr<const Settings> settings_;
    Pace pace_;
    std::stop_source stop_;
    Leases leases_{ledger_};
    std::set<std::string> heldLeases_;
    Instant leasesSoughtAt_ = never;
    std::set<std::string> ownChannels_; ///< The channels that are or were configured here.
    std::map<std::string, Outbox> outboxes_;
    std::optional<Bookmark> bookmark_;
    bool isServer_ = false;
    std::vector<std::string> warnings_; ///< The warnings of the current step.
    Follower follower_{ledger_};
    HolidayLists holidays_; ///< Read only if a route names a list.
    Adviser adviser_{ledger_};
    std::vector<Alert> decisionAlerts_;
    std::vector<Alert> dashboardAlerts_;
    Instant decisionsReadAt_ = never;
    std::vector<Alert> alerts_; ///< All alerts. Those of lanes point into `follower_`.
    Instant comparedAt_ = never;
    bool hasStored_ = false; ///< The current step has written to the ledger.
    std::future<void> heartbeat_;
    Instant heartbeatAt_ = never;
};

} // namespace stillgreen::notify
