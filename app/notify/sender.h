#pragma once

#include "app/notify/adviser.h"
#include "app/notify/alerts.h"
#include "app/notify/bookmark.h"
#include "app/notify/message_log.h"
#include "app/workspace/follower.h"
#include "core/ledger/leases.h"

#include <future>

namespace stillgreen::notify {

/// Sends what is owed to each channel whose lease it holds, and records it. It keeps no clock: its owner has
/// it take steps. Each attempt has a thread of its own, so that no channel waits for another. It is for one
/// thread at a time.
class Sender {
public:
    struct ChannelState {
        std::string name;
        std::size_t owed = 0;     ///< Changes that it has not accepted yet.
        std::size_t accepted = 0; ///< Messages that it has accepted from this sender.
        Instant dueAt = never;    ///< When the next attempt is.
        std::string failure;      ///< The last answer, while attempts fail or a part stands refused.
        bool isSentHere = false;  ///< If not, another process holds the channel's lease.
    };

    struct Progress {
        bool isSender = false; ///< It sends to at least one channel.
        bool isBusy = false;   ///< An attempt is under way, or the next step has something to do.
        Instant wakeAt = never;
        std::vector<ChannelState> channels;
        std::vector<std::string>
            warnings; ///< Of a loss that this step found, or a bookmark that it could not keep.
    };

    enum class Pace {
        Usual,
        Once,    ///< A message that has failed is not tried again.
        OnceNow, ///< The same, and waits and back-offs are passed over.
    };

    Sender(Ledger ledger, std::shared_ptr<const Settings> settings, Pace pace = Pace::Usual);
    Sender(const Sender&) = delete;
    Sender& operator=(const Sender&) = delete;
    /// Gives up the attempts that are under way. Whoever sends next repeats them.
    ~Sender();

    /// Has it keep a bookmark while it has a channel, or for a server always, and so notice when the ledger
    /// goes back.
    void keepBookmark(bool isServer);

    /// Whatever was failing is tried again at once.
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
        std::string attempted;              ///< The message's id, or empty for a repeat of what is open.
        std::optional<Reply> reply;         ///< Until it has been stored.
        std::set<std::string> skipsBackOff; ///< The ids of the messages to try again at once.
        std::set<std::string> failedHere;   ///< The ids of the messages not to try again, at a pace of once.
        Instant repeatedAt = distantPast;
        ChannelState state;
    };

    Result<void> takeStep(Instant now);
    Result<void> seekLeases(Instant now);
    bool sendsTo(const std::string& channel) const;
    Result<Feed> follow(Instant now);
    Result<bool> updateAlerts(const Feed& feed, Instant now);
    bool laneExists(const std::string& id) const;
    Result<void> storeReply(const std::string& channel, Outbox& outbox, Instant now);
    Result<void> updateLaneOf(const std::string& channel, const Outbox& outbox, Instant now);
    Result<void> retireLaneOf(const std::string& channel, const Outbox& outbox, Instant now);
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
    std::set<std::string> ownChannels_; ///< Those that are or were configured here.
    std::map<std::string, Outbox> outboxes_;
    std::optional<Bookmark> bookmark_;
    bool isServer_ = false;
    std::vector<std::string> warnings_; ///< Of this step.
    Follower follower_{ledger_};
    Adviser adviser_{ledger_};
    std::vector<Alert> decisionAlerts_;
    Instant decisionsReadAt_ = never;
    std::vector<Alert> alerts_; ///< All alerts. Those of lanes point into `follower_`.
    Instant comparedAt_ = never;
    bool hasStored_ = false; ///< In this step.
    std::future<void> heartbeat_;
    Instant heartbeatAt_ = never;
};

} // namespace stillgreen::notify
