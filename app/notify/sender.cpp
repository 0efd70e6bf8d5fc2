#include "app/notify/sender.h"

#include "core/base/limits.h"

#include <algorithm>
#include <random>

namespace stillgreen::notify {
namespace {

using namespace std::chrono_literals;

/// So often a channel that is owed nothing has that recorded, which bounds how far back the next sender
/// looks.
constexpr Duration markedEvery = 1h;

/// Whether `period` has passed since `last`, or the clock has been set back before it.
bool isTimeAgain(Instant last, Duration period, Instant now) {
    return now >= last + period || now < last;
}

constexpr Duration oldestNews = std::chrono::days(30);

/// An incident that closed before this, and was never told, is old news. Evidence may be an hour late.
Instant newsSince(const ChannelLog& log, Instant now) {
    return log.caughtUpAt() ? std::clamp(*log.caughtUpAt() - 1h, now - oldestNews, now - 1h) : now - 24h;
}

/// A refusal is tried again too, slowly: a message is never given up.
Duration backOff(const Reply& reply, std::size_t failures) {
    const bool isRefusal = reply.kind == Reply::Kind::Refused;
    const Duration doubled = (isRefusal ? 60s : 2s) * (1 << std::min<std::size_t>(failures, 10));
    std::minstd_rand jitter(std::random_device{}());
    const Duration wait = std::min<Duration>(doubled, isRefusal ? 1h : 5min) *
                          std::uniform_int_distribution(75, 100)(jitter) / 100;
    return reply.retryAfter > 0s
               ? std::max<Duration>(std::min<Duration>(reply.retryAfter, 6h), failures > 2 ? wait : 0s)
               : wait;
}

Run attemptAsRun(const std::string& channel, Outcome outcome, std::string answer, Instant now) {
    return {.lane = laneOfChannel(channel), .endedAt = now, .outcome = outcome, .output = std::move(answer)};
}

template <class Value>
bool isReady(const std::future<Value>& future) {
    return future.valid() && future.wait_for(0s) == std::future_status::ready;
}

} // namespace

Result<void> forEachMessage(const Ledger& ledger, const std::function<void(LogEntry)>& visit) {
    std::map<std::string, std::vector<Delivery>> attempts;
    return ledger.readAll({EventKind::Delivery, EventKind::Message}, [&](Event event) {
        if (auto* delivery = std::get_if<Delivery>(&event))
            attempts[delivery->message].push_back(std::move(*delivery));
        else if (auto* message = std::get_if<Message>(&event))
            visit({*message, std::move(attempts[message->id])});
    });
}

Result<Instant> untoldSince(const Ledger& ledger, const Settings& settings, Instant now) {
    std::map<std::string, ChannelLog> logs;
    TRY(ledger.readAll({EventKind::Message}, [&](const Event& event) {
        if (const auto* message = std::get_if<Message>(&event))
            logs[message->channel].add(*message);
    }));
    Instant since = now;
    for (const Channel& channel : settings.channels)
        since = std::min(since, newsSince(logs[channel.name], now));
    for (const auto& [name, log] : logs)
        if (log.caughtUpAt() > now - oldestNews)
            since = std::min(since, newsSince(log, now));
    return since;
}

Sender::Sender(Ledger ledger, std::shared_ptr<const Settings> settings, Pace pace)
    : ledger_(std::move(ledger)), settings_(std::move(settings)), pace_(pace), matters_(ledger_) {}

Sender::~Sender() {
    stop_.request_stop();
}

void Sender::configure(std::shared_ptr<const Settings> settings) {
    settings_ = std::move(settings);
    known_.clear();
    matters_ = Matters(ledger_);
    for (auto& [name, outbox] : outboxes_)
        outbox.skipsBackOff = true;
}

Result<void> Sender::store(std::vector<Event> events, Instant now) {
    hasStored_ = true;
    const Result<Appended> appended = ledger_.append(std::move(events), now, {}, 5s);
    // The write may have been committed all the same, so only the ledger can say what has been told.
    if (!appended)
        lease_.reset();
    return appended.map([](const Appended&) {});
}

Result<void> Sender::loadLogs() {
    for (auto& [name, outbox] : outboxes_)
        outbox.log = {};
    TRY(forEachMessage(ledger_, [&](const LogEntry& entry) {
        ChannelLog& log = outboxes_[entry.message.channel].log;
        log.add(entry.message);
        for (const Delivery& attempt : entry.attempts)
            log.add(attempt);
    }));
    known_.clear();
    matters_ = Matters(ledger_);
    return {};
}

Result<bool> Sender::holdLease(Instant now) {
    if (settings_->channels.empty() || (lease_ && !lease_->isHeld()))
        lease_.reset();
    if (lease_ || settings_->channels.empty() ||
        (pace_ == Pace::Usual && !isTimeAgain(leaseTriedAt_, 1s, now)))
        return lease_ != nullptr;
    leaseTriedAt_ = now;
    TRY(ledger_.requireReadable());
    std::unique_ptr<Lease> lease = TRY(ledger_.engine().tryLease(leaseName));
    if (lease)
        TRY(loadLogs());
    lease_ = std::move(lease);
    return lease_ != nullptr;
}

Result<void> Sender::look(Instant now) {
    Instant since = now;
    for (const Channel& channel : settings_->channels)
        since = std::min(since, newsSince(outboxes_[channel.name].log, now));
    const Result<bool> changed = matters_.catchUp(*settings_, since, now, [&] {
        std::vector<Notice> told;
        for (const auto& [name, outbox] : outboxes_)
            std::ranges::move(outbox.log.open(), std::back_inserter(told));
        return told;
    });
    // Reminders, escalations and the ends of acknowledgements come by time alone, and a second late will do.
    if (!changed || *changed || isTimeAgain(comparedAt_, 1s, now)) {
        known_ = changed ? matters_.all() : std::vector<Matter>();
        comparedAt_ = now;
    }
    return changed.map([](bool) {});
}

Result<void> Sender::storeReply(const std::string& channel, Outbox& outbox, Instant now) {
    if (isReady(outbox.attempt))
        outbox.reply = outbox.attempt.get();
    if (!outbox.reply)
        return {};
    const Reply& reply = *outbox.reply;
    const bool accepted = reply.kind == Reply::Kind::Accepted;
    if (!outbox.attempted.empty()) {
        const Delivery delivery{outbox.attempted,
                                channel,
                                now,
                                accepted,
                                reply.text,
                                accepted ? never : now + backOff(reply, outbox.log.failures()),
                                reply.kind == Reply::Kind::SlowDown};
        std::vector<Event> events{delivery};
        if (!accepted && matters_.laneExists(laneOfChannel(channel)))
            events.emplace_back(attemptAsRun(channel, Outcome::Failed, reply.text, now));
        TRY(store(std::move(events), now));
        outbox.log.add(delivery);
        outbox.state.accepted += accepted ? 1 : 0;
    }
    outbox.hasFailedHere = !accepted;
    outbox.reply.reset();
    comparedAt_ = never;
    return {};
}

/// It goes by how things stand, and not by what has just happened, so that no crash can leave the lane
/// behind.
Result<void> Sender::keepLaneOf(const std::string& channel, const Outbox& outbox, Instant now) {
    const std::string lane = laneOfChannel(channel);
    const bool isConfigured = settings_->channel(channel) != nullptr;
    const bool isFailing = isConfigured && outbox.log.isFailing();
    if (isFailing == matters_.laneExists(lane))
        return {};
    if (isFailing)
        return store(
            {Declaration{lane, now, {.description = "It exists while messages to this channel fail."}},
             attemptAsRun(channel, Outcome::Failed, outbox.log.lastAttempt()->answer, now)},
            now);
    std::vector<Event> events{Mark{EventKind::Retire, lane, now + tick}};
    if (isConfigured)
        events.emplace_back(attemptAsRun(channel, Outcome::Success, "", now));
    return store(std::move(events), now);
}

Difference Sender::differenceFor(const std::string& channel, const Outbox& outbox, Instant now) const {
    return outbox.log.differenceFrom(
        known_, [&](const Matter& matter) { return settings_->termsFor(matter, channel, now); },
        newsSince(outbox.log, now), now);
}

Result<void> Sender::composeFor(const Channel& channel, Outbox& outbox, Instant now) {
    if (outbox.log.pending() || (comparedAt_ != now && now < outbox.state.dueAt))
        return {};
    Difference difference = differenceFor(channel.name, outbox, now);
    outbox.state.owed = difference.items.size();
    outbox.state.dueAt = difference.dueAt;

    Message message{"mark", channel.name, now};
    if (!difference.items.empty() && (pace_ == Pace::OnceNow || difference.dueAt <= now)) {
        // An incident that cannot be found may have been pruned, which does not show that it never happened.
        for (Difference::Item& item : difference.items)
            if (item.notice.closedBy == "corrected" && item.notice.openedAt < TRY(ledger_.horizon()))
                item.notice.closedBy = "resolved";
        Backdrop backdrop = TRY(matters_.backdrop(settings_->zone));
        backdrop.advice = adviser_.adviceOn(difference, backdrop.times);
        message = compose(difference, channel.name, outbox.log, backdrop);
    } else if (!difference.items.empty() ||
               !isTimeAgain(outbox.log.caughtUpAt().value_or(never), markedEvery, now)) {
        return {};
    }
    TRY(store({message}, now));
    outbox.log.add(message);
    outbox.state.owed = 0;
    outbox.state.dueAt = never;
    return {};
}

void Sender::start(const Channel& channel, Outbox& outbox, Message message, Instant now) {
    outbox.attempted = message.id;
    outbox.skipsBackOff = false;
    // The thread shares the settings, which a reload may replace meanwhile.
    outbox.attempt =
        std::async(std::launch::async, [settings = settings_, &channel, message = std::move(message), now,
                                        stop = stop_.get_token()] {
            return channel.deliver(
                message, now, [&](const Notice& notice) { return settings->links.to(notice, now); }, stop);
        });
}

void Sender::attemptIfDue(const Channel& channel, Outbox& outbox, Instant now) {
    if (outbox.attempt.valid() || (pace_ != Pace::Usual && outbox.hasFailedHere))
        return;
    if (const std::optional<Message>& pending = outbox.log.pending()) {
        const std::optional<Delivery>& last = outbox.log.lastAttempt();
        if (!last || outbox.skipsBackOff || pace_ == Pace::OnceNow ||
            isTimeAgain(last->at, last->retryAt - last->at, now))
            start(channel, outbox, *pending, now);
    } else if (channel.kind.forgets && isTimeAgain(outbox.repeatedAt, 1min, now)) {
        outbox.repeatedAt = now;
        if (std::vector<Notice> open = outbox.log.open(); !open.empty())
            start(channel, outbox, {.channel = channel.name, .at = now, .notices = std::move(open)}, now);
    }
}

/// Only after a step in which all could be judged, and while no channel fails.
void Sender::beat(Instant now) {
    const std::optional<Settings::Heartbeat>& heartbeat = settings_->heartbeat;
    const auto isInDoubt = [&](const Channel& channel) {
        const Outbox& outbox = outboxes_[channel.name];
        return outbox.log.isFailing() || (outbox.log.pending() && outbox.attempt.valid());
    };
    if (!heartbeat || !isTimeAgain(beatAt_, heartbeat->every, now) ||
        (heartbeat_.valid() && !isReady(heartbeat_)) || std::ranges::any_of(settings_->channels, isInDoubt))
        return;
    beatAt_ = now;
    heartbeat_ = std::async(std::launch::async, [url = heartbeat->url, stop = stop_.get_token()] {
        // The outside monitor notices by itself if this does not arrive.
        std::ignore = http::exchange(
            {.url = url, .deadline = Deadline(10s), .maxBytes = limits::mebibyte, .stop = stop});
    });
}

Sender::Progress Sender::progress(Instant now) const {
    Progress result{lease_ != nullptr, hasStored_ || (heartbeat_.valid() && !isReady(heartbeat_)),
                    matters_.nextChange()};
    for (const Channel& channel : settings_->channels) {
        const Outbox& outbox = outboxes_.at(channel.name);
        ChannelState& state = result.channels.emplace_back(outbox.state);
        state.name = channel.name;
        if (const std::optional<Message>& pending = outbox.log.pending()) {
            const std::optional<Delivery>& last = outbox.log.lastAttempt();
            state.owed += pending->notices.size();
            state.dueAt = last ? last->retryAt : now;
            state.failure = last ? last->answer : "";
        }
        result.isBusy = result.isBusy || outbox.attempt.valid();
        result.wakeAt = std::min(result.wakeAt, outbox.attempt.valid() ? never : state.dueAt);
    }
    return result;
}

Result<Sender::Progress> Sender::step(Instant now) {
    hasStored_ = false;
    if (!TRY(holdLease(now))) {
        if (!settings_->channels.empty() || !settings_->heartbeat)
            return Progress();
        TRY(look(now));
        beat(now);
        return progress(now);
    }
    for (auto& [name, outbox] : outboxes_)
        TRY(storeReply(name, outbox, now));
    TRY(look(now));
    for (const auto& [name, outbox] : outboxes_)
        TRY(keepLaneOf(name, outbox, now));
    for (const Channel& channel : settings_->channels) {
        TRY(composeFor(channel, outboxes_[channel.name], now));
        attemptIfDue(channel, outboxes_[channel.name], now);
    }
    beat(now);
    return progress(now);
}

Result<Sender::Progress> Sender::survey(Instant now) {
    TRY(loadLogs());
    TRY(look(now));
    for (const Channel& channel : settings_->channels) {
        Outbox& outbox = outboxes_[channel.name];
        const Difference difference = differenceFor(channel.name, outbox, now);
        outbox.state.owed = difference.items.size();
        outbox.state.dueAt = difference.dueAt;
    }
    return progress(now);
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
