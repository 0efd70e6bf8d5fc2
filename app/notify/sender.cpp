#include "app/notify/sender.h"

#include "app/notify/dashboard_alerts.h"
#include "app/notify/retries.h"
#include "app/notify/scheduled_reports.h"
#include "core/base/limits.h"
#include "core/ledger/spool_files.h"

#include <algorithm>

namespace stillgreen::notify {
namespace {

using namespace std::chrono_literals;

/// A channel with nothing pending has that recorded at this interval, which bounds how far back the next
/// sender looks.
constexpr Duration markedEvery = 1h;

/// Whether `period` has passed since `last`, or the clock has been set back before it.
bool isTimeAgain(Instant last, Duration period, Instant now) {
    return now >= last + period || now < last;
}

Run attemptAsRun(const std::string& channel, Outcome outcome, std::string answer, Instant now) {
    return {.lane = laneOfChannel(channel), .endedAt = now, .outcome = outcome, .output = std::move(answer)};
}

template <class Value>
bool isReady(const std::future<Value>& future) {
    return future.valid() && future.wait_for(0s) == std::future_status::ready;
}

bool isRunning(const std::future<void>& future) {
    return future.valid() && !isReady(future);
}

} // namespace

Sender::Sender(Ledger ledger, std::shared_ptr<const Settings> settings, Pace pace)
    : ledger_(std::move(ledger)), settings_(std::move(settings)), pace_(pace) {}

Sender::~Sender() {
    stop_.request_stop();
}

void Sender::keepBookmark(bool isServer) {
    isServer_ = isServer;
    bookmark_.emplace(ledger_);
    for (const auto& [channel, notices] : bookmark_->alerts().notices)
        ownChannels_.insert(channel);
}

void Sender::configure(std::shared_ptr<const Settings> settings) {
    settings_ = std::move(settings);
    follower_.startOver();
    leasesSoughtAt_ = never;
    for (auto& [name, outbox] : outboxes_)
        for (const DeliveryQueue::Entry& entry : outbox.log.queue().entries())
            outbox.skipsBackOff.insert(entry.message.id);
}

Result<void> Sender::store(const Ledger& ledger, std::vector<Event> events, Instant now) {
    hasStored_ = true;
    return ledger.append(std::move(events), now, {}, 5s).map([](const Appended&) {});
}

/// A channel's lease has the name of the channel's lane.
bool Sender::sendsTo(const std::string& channel) const {
    return settings_->channel(channel) != nullptr && leases_.holds(laneOfChannel(channel));
}

Result<void> Sender::seekLeases(Instant now) {
    if (!isTimeAgain(leasesSoughtAt_, 1s, now))
        return {};
    std::set<std::string> names;
    for (const Channel& channel : settings_->channels) {
        names.insert(laneOfChannel(channel.name));
        ownChannels_.insert(channel.name);
    }
    const bool tookOne = TRY(leases_.seek(names));
    std::erase_if(names, [&](const std::string& name) { return !leases_.holds(name); });
    // Another process may have sent to a channel whose lease has changed hands.
    if (std::exchange(heldLeases_, names) != names || tookOne)
        follower_.startOver();
    leasesSoughtAt_ = now;
    return {};
}

/// Whether the ledger has gone back to an earlier copy. If so, the loss is recorded and the next read starts
/// over.
Result<bool> Sender::noticeLoss(Instant now) {
    const std::optional<Outage> lost = bookmark_ ? TRY(bookmark_->recordAnyLoss(now)) : std::nullopt;
    if (lost) {
        warnings_.push_back(lossInWords(*lost));
        follower_.startOver();
    }
    return lost.has_value();
}

/// Reads the ledger's new events, including the messages that other processes have sent to their channels.
Result<Feed> Sender::follow(Instant now) {
    Feed feed = TRY(follower_.readFeed());
    if (feed.startsOver && TRY(noticeLoss(now)))
        feed = TRY(follower_.readFeed());
    if (feed.startsOver) {
        for (auto& [name, outbox] : outboxes_)
            outbox.log = {};
        for (auto& [name, log] : TRY(channelLogsIn(ledger_)))
            outboxes_[name].log = std::move(log);
        TRY(readHolidays());
    }
    for (const Event& event : feed.events) {
        if (const auto* message = std::get_if<Message>(&event); message && !sendsTo(message->channel))
            outboxes_[message->channel].log.add(*message);
        if (const auto* delivery = std::get_if<Delivery>(&event); delivery && !sendsTo(delivery->channel))
            outboxes_[delivery->channel].log.add(*delivery);
    }
    return feed;
}

/// A list that the ledger lacks holds nothing back, since to refuse it would tell nobody of anything.
Result<void> Sender::readHolidays() {
    const std::set<std::string> names = settings_->holidaysInUse();
    if (names.empty())
        return {};
    holidays_ = TRY(emptyIfAbsent(ledger_.holidayLists()));
    if (const Result<void> known = holidays_.require(std::vector(names.begin(), names.end())); !known)
        warnings_.push_back(known.error().message + ", so the route that names it sends on those days too. " +
                            known.error().help);
    return {};
}

/// Brings `alerts_` up to date. Returns whether any alert may have changed.
Result<bool> Sender::updateAlerts(const Feed& feed, Instant now) {
    Instant since = now;
    for (const Channel& channel : settings_->channels)
        since = std::min(since, newsSince(outboxes_[channel.name].log, now));
    const auto announced = [&] {
        std::vector<Notice> notices;
        for (const auto& [name, outbox] : outboxes_)
            std::ranges::move(outbox.log.open(), std::back_inserter(notices));
        return notices;
    };
    bool hasChanged = TRY(follower_.updateIncidents(since, now, announced));
    // A decision can also go stale by time alone, or through a lane.
    if (feed.touches(Scope::Entries) || feed.touches(Scope::Records) ||
        isTimeAgain(decisionsReadAt_, 30s, now)) {
        decisionAlerts_ = TRY(decisionAlerts(follower_.judged(), *settings_, decisionAlerts_, now));
        decisionsReadAt_ = now;
        hasChanged = true;
    }
    // Decisions are read at intervals, so a dashboard that time alone leaves out is noticed then too.
    if (!settings_->isRouted(Topic::Dashboard)) {
        dashboardAlerts_.clear();
    } else if (hasChanged || feed.touches(Scope::Dashboards)) {
        dashboardAlerts_ = TRY(
            dashboardAlerts(follower_.judged(), follower_.incidents(), dashboardAlerts_, announced(), now));
        hasChanged = true;
    }
    // Reminders, escalations and the ends of acknowledgements come by time alone, and may be a second late.
    if (hasChanged || isTimeAgain(comparedAt_, 1s, now)) {
        alerts_ = decisionAlerts_;
        std::ranges::copy(dashboardAlerts_, std::back_inserter(alerts_));
        std::ranges::move(laneAlerts(follower_.incidents(), now), std::back_inserter(alerts_));
        comparedAt_ = now;
    }
    return hasChanged;
}

bool Sender::laneExists(const std::string& id) const {
    const auto& lanes = follower_.incidents().lanes();
    return lanes.contains(id) && lanes.at(id).verdict;
}

Result<void> Sender::storeReply(const std::string& channel, Outbox& outbox, Instant now) {
    if (isReady(outbox.attempt))
        outbox.reply = outbox.attempt.get();
    if (!outbox.reply)
        return {};
    const Reply& reply = *outbox.reply;
    const bool hasFailed = reply.kind != Reply::Kind::Accepted && reply.kind != Reply::Kind::Unfinished;
    if (!outbox.attempted.empty()) {
        Delivery delivery = deliveryOf(reply, outbox.log.queue().find(outbox.attempted), now);
        delivery.message = outbox.attempted;
        delivery.channel = channel;
        std::vector<Event> events{delivery};
        if (hasFailed && laneExists(laneOfChannel(channel)))
            events.emplace_back(attemptAsRun(channel, Outcome::Failed, reply.text, now));
        TRY(store(ledger_, std::move(events), now));
        outbox.log.add(delivery);
        if (isTold(delivery))
            ++outbox.state.accepted;
        if (hasFailed && pace_ != Pace::Usual)
            outbox.failedHere.insert(delivery.message);
    }
    outbox.reply.reset();
    comparedAt_ = never;
    return {};
}

/// Declares the channel's lane while the channel fails, and retires it afterwards. It compares current states
/// and does not react to single events, so a crash cannot leave the lane out of date.
Result<void> Sender::updateLaneOf(const std::string& channel, const Outbox& outbox, Instant now) {
    const std::string lane = laneOfChannel(channel);
    const Delivery* trouble = troubleOf(*settings_->channel(channel), outbox.log.queue());
    if ((trouble != nullptr) == laneExists(lane))
        return {};
    if (trouble != nullptr)
        return store(
            leases_.under(lane),
            {Declaration{lane, now, {.description = "It exists while messages to this channel fail."}},
             attemptAsRun(channel, Outcome::Failed, trouble->answer, now)},
            now);
    return store(
        leases_.under(lane),
        {Mark{EventKind::Retire, lane, now + tick}, attemptAsRun(channel, Outcome::Success, "", now)}, now);
}

/// Retires the lane of a channel that is not configured here, unless it may be another process's channel.
Result<void> Sender::retireLaneOf(const std::string& channel, const Outbox& outbox, Instant now) {
    const std::string lane = laneOfChannel(channel);
    const bool isAbandoned = outbox.log.queue().triedAt() < now - 24h;
    const bool isOurs = ownChannels_.contains(channel) || isAbandoned;
    if (!laneExists(lane) || !isOurs || TRY(heldLeases(ledger_)).contains(lane))
        return {};
    return store(ledger_, {Mark{EventKind::Retire, lane, now + tick}}, now);
}

std::optional<Terms> Sender::termsFor(const Alert& alert, const std::string& channel, Instant now) const {
    if (alert.topic != Topic::Lane || alert.lane != nullptr)
        return settings_->termsFor(alert, channel, now, holidays_);
    // An incident that no longer exists is routed by its lane's settings. If those cannot be read, its
    // closing is sent at once.
    const Result<Fleet> fleet =
        ledger_.read({.from = now, .to = now, .lanes = {alert.subject}, .settingsOnly = true});
    if (!fleet)
        return std::nullopt;
    const Lane* found = fleet->lane(alert.subject);
    if (found == nullptr)
        return settings_->termsFor(alert, channel, now, holidays_);
    const LaneIncidents lane{*std::ranges::find(fleet->lanes, found, &LanePointer::get)};
    Alert ofLane = alert;
    ofLane.lane = &lane;
    return settings_->termsFor(ofLane, channel, now, holidays_);
}

Result<void> Sender::write(const Message& message, Outbox& outbox, Instant now) {
    TRY(store(leases_.under(laneOfChannel(message.channel)), {message}, now));
    outbox.log.add(message);
    return {};
}

Result<void> Sender::composeFor(const Channel& channel, Outbox& outbox, Instant now) {
    if (!outbox.log.queue().admitsMessage() || (comparedAt_ != now && now < outbox.nextMessageAt()))
        return {};
    const auto routing = [&](const Alert& alert) { return termsFor(alert, channel.name, now); };
    Difference difference = outbox.log.differenceFrom(alerts_, routing, newsSince(outbox.log, now), now);
    outbox.state.owed = difference.items.size();
    outbox.state.dueAt = difference.dueAt;
    outbox.state.held = difference.held;
    if (!sendsTo(channel.name))
        return {};

    const OwedReport report = nextReportFor(channel.name, *settings_, outbox.log, now);
    outbox.reportDueAt = report.period.to;
    if (report.isDueBy(now)) {
        Message message = composeReport(report, ledger_, channel.name, now);
        message.standing =
            nameOf(TRY(contextOf(ledger_, follower_.incidents(), {now, settings_->zone})).standing);
        return write(message, outbox, now);
    }

    Message message{"mark", channel.name, now};
    if (!difference.items.empty() && (pace_ == Pace::OnceNow || difference.dueAt <= now)) {
        // An incident that cannot be found may have been pruned, which does not show that it never happened.
        for (Difference::Item& item : difference.items)
            if (item.notice.closedBy == "corrected" && item.notice.openedAt < TRY(ledger_.horizon()))
                item.notice.closedBy = "resolved";
        const Times times{now, settings_->zone};
        MessageContext context = TRY(contextOf(ledger_, follower_.incidents(), times));
        context.advice = adviser_.adviceOn(difference, times);
        message = compose(difference, channel.name, outbox.log, context);
    } else if (!difference.items.empty() ||
               !isTimeAgain(outbox.log.writtenAt().value_or(never), markedEvery, now)) {
        return {};
    }
    message.heldSince = difference.held.since;
    TRY(write(message, outbox, now));
    outbox.state.owed = 0;
    outbox.state.dueAt = never;
    return {};
}

void Sender::start(const Channel& channel, Outbox& outbox, Message message, Resumption resumption,
                   Instant now) {
    outbox.attempted = message.id;
    outbox.skipsBackOff.erase(message.id);
    // The thread shares the settings, which a reload may replace meanwhile.
    outbox.attempt = std::async(
        std::launch::async, [settings = settings_, ledger = ledger_, &channel, message = std::move(message),
                             resumption = std::move(resumption), now, stop = stop_.get_token()] {
            // A message must go out even if its links cannot be stored. They then work only on this machine.
            std::ignore = settings->links.share(message, ledger, now);
            return channel.deliver(
                message, now, [&](const Notice& notice) { return settings->links.to(notice, now); }, stop,
                resumption);
        });
}

/// The next message to attempt, or null if none is due.
const DeliveryQueue::Entry* Sender::nextToTry(const Outbox& outbox, Instant now) const {
    const auto isDue = [&](const DeliveryQueue::Entry& entry) {
        const std::optional<Delivery>& last = entry.lastAttempt;
        if (outbox.failedHere.contains(entry.message.id))
            return false;
        if (!last || outbox.skipsBackOff.contains(entry.message.id) || pace_ == Pace::OnceNow)
            return true;
        // A later message may be waiting for a part of one that it has overtaken.
        if (entry.isOvertaken && !entry.isThrottled())
            return true;
        return isTimeAgain(last->at, last->retryAt - last->at, now);
    };
    // A receiver that asks for a wait means it for every message.
    for (const DeliveryQueue::Entry& entry : outbox.log.queue().entries())
        if (entry.isThrottled() && !isDue(entry))
            return nullptr;
    for (const DeliveryQueue::Entry* entry : outbox.log.queue().unblocked())
        if (isDue(*entry))
            return entry;
    return nullptr;
}

void Sender::attemptIfDue(const Channel& channel, Outbox& outbox, Instant now) {
    if (outbox.attempt.valid() || !sendsTo(channel.name))
        return;
    if (const DeliveryQueue& queue = outbox.log.queue(); !queue.entries().empty()) {
        if (const DeliveryQueue::Entry* entry = nextToTry(outbox, now))
            start(channel, outbox, entry->message, queue.resumptionOf(*entry), now);
    } else if (channel.kind.forgets && isTimeAgain(outbox.repeatedAt, 1min, now)) {
        outbox.repeatedAt = now;
        if (std::vector<Notice> open = outbox.log.open(); !open.empty())
            start(channel, outbox, {.channel = channel.name, .at = now, .notices = std::move(open)}, {}, now);
    }
}

/// Sends the heartbeat, but only after a step that judged every lane, and while every channel reaches
/// somebody. A standby process sends none.
void Sender::sendHeartbeat(Instant now) {
    const std::optional<Settings::Heartbeat>& heartbeat = settings_->heartbeat;
    const auto isInDoubt = [&](const Channel& channel) {
        const Outbox& outbox = outboxes_[channel.name];
        const DeliveryQueue& queue = outbox.log.queue();
        return queue.isDown() || (!queue.admitsMessage() && outbox.attempt.valid());
    };
    const auto isSentHere = [&](const Channel& channel) { return sendsTo(channel.name); };
    if (!settings_->channels.empty() && std::ranges::none_of(settings_->channels, isSentHere))
        return;
    if (!heartbeat || !isTimeAgain(heartbeatAt_, heartbeat->every, now))
        return;
    if (isRunning(heartbeat_) || std::ranges::any_of(settings_->channels, isInDoubt))
        return;
    heartbeatAt_ = now;
    // A spooled report that cannot be read may be a failure, of which no channel can be told.
    if (!doubtsAbout(spoolOfLedger(ledger_.path())).empty())
        return;
    heartbeat_ = std::async(std::launch::async, [url = heartbeat->url, stop = stop_.get_token()] {
        // The outside monitor notices by itself if this does not arrive.
        std::ignore = http::exchange(
            {.url = url, .deadline = Deadline(10s), .maxBytes = limits::mebibyte, .stop = stop});
    });
}

Sender::Progress Sender::progress(Instant now) const {
    Progress result{false, hasStored_ || isRunning(heartbeat_), follower_.incidents().nextDeadline()};
    result.warnings = warnings_;
    for (const Channel& channel : settings_->channels) {
        const Outbox& outbox = outboxes_.at(channel.name);
        ChannelState& state = result.channels.emplace_back(outbox.state);
        state.name = channel.name;
        state.isSentHere = sendsTo(channel.name);
        result.isSender = result.isSender || state.isSentHere;
        const DeliveryQueue& queue = outbox.log.queue();
        for (const DeliveryQueue::Entry& entry : queue.entries()) {
            state.owed += entry.message.notices.size();
            if (entry.lastAttempt && state.failure.empty())
                state.failure = entry.lastAttempt->answer;
        }
        if (const Delivery* trouble = troubleOf(channel, queue))
            state.failure = trouble->answer;
        state.dueAt = std::min(queue.admitsMessage() ? state.dueAt : never, nextTryOf(queue, now));
        result.isBusy = result.isBusy || outbox.attempt.valid();
        if (state.isSentHere && !outbox.attempt.valid())
            result.wakeAt = std::min(
                {result.wakeAt, state.dueAt, queue.admitsMessage() ? outbox.nextMessageAt() : never});
    }
    return result;
}

void Sender::advanceBookmark(bool alertsMayDiffer, Instant now) {
    if (!bookmark_)
        return;
    std::optional<OpenAlerts> alerts;
    if (alertsMayDiffer) {
        alerts = OpenAlerts();
        for (const auto& [id, lane] : follower_.incidents().lanes())
            if (needsAttention(lane))
                alerts->lanes.insert(id);
        for (const Channel& channel : settings_->channels)
            alerts->notices[channel.name] = outboxes_[channel.name].log.open();
    }
    if (const Result<void> saved = bookmark_->advance(follower_.position(), std::move(alerts), now); !saved)
        warnings_.push_back(
            "the bookmark cannot be saved, so a restore of the ledger by hand would go unnoticed: " +
            describe(saved.error()));
}

Result<void> Sender::takeStep(Instant now) {
    const Feed feed = TRY(follow(now));
    // The answer to an attempt is a fact, and is stored even if the lease has been lost meanwhile.
    for (auto& [name, outbox] : outboxes_)
        TRY(storeReply(name, outbox, now));
    const bool hasChanged = TRY(updateAlerts(feed, now));
    // The lanes were read after the feed. If the ledger went back in between, its lost runs look missed.
    if (hasChanged && TRY(noticeLoss(now)))
        return takeStep(now);
    for (const auto& [name, outbox] : outboxes_) {
        if (sendsTo(name))
            TRY(updateLaneOf(name, outbox, now));
        else if (settings_->channel(name) == nullptr && !settings_->channels.empty())
            TRY(retireLaneOf(name, outbox, now));
    }
    for (const Channel& channel : settings_->channels) {
        TRY(composeFor(channel, outboxes_[channel.name], now));
        attemptIfDue(channel, outboxes_[channel.name], now);
    }
    advanceBookmark(hasChanged || hasStored_ || !feed.isEmpty(), now);
    sendHeartbeat(now);
    return {};
}

Result<Sender::Progress> Sender::step(Instant now) {
    hasStored_ = false;
    warnings_.clear();
    TRY(seekLeases(now));
    if (settings_->channels.empty() && !settings_->heartbeat && !isServer_)
        return Progress();
    // A failed write may have been committed all the same, so what was sent has to be read from the ledger
    // again.
    TRY(takeStep(now).map_error([&](Problem problem) {
        follower_.startOver();
        return problem;
    }));
    return progress(now);
}

void Sender::finish(Instant now) {
    // A sender that was idle, or could not read the ledger at its last step, has nothing to add.
    if (!follower_.position().sequence)
        return;
    if (const Result<Feed> feed = follow(now); feed && !feed->isEmpty() && updateAlerts(*feed, now))
        advanceBookmark(true, now);
}

void Sender::awaitAttempts(Duration most) {
    const Deadline deadline(most);
    for (const auto& [name, outbox] : outboxes_)
        if (outbox.attempt.valid())
            outbox.attempt.wait_until(deadline.at());
    if (heartbeat_.valid())
        heartbeat_.wait_until(deadline.at());
}

} // namespace stillgreen::notify
