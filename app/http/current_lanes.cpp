#include "app/http/current_lanes.h"

#include <algorithm>

namespace stillgreen::web {
namespace {

bool changesWhatPingsMean(const Event& event) {
    const EventKind kind = kindOf(event);
    return rulesOf(kind).scope == Scope::Lane && rulesOf(kind).lookup == Lookup::All;
}

bool mayEndUuid(const Event& event) {
    return kindOf(event) == EventKind::Revoke || kindOf(event) == EventKind::Uuid;
}

} // namespace

Result<LanePointer> CurrentLanes::find(const std::string& id) {
    std::unique_lock lock(caching_);
    if (const auto found = lanes_.find(id); found != lanes_.end())
        return found->second;
    const std::uint64_t timesCleared = timesCleared_;
    lock.unlock();

    const Instant now = clockNow();
    const Fleet fleet = TRY(emptyIfAbsent(
        ledger_.read({.from = now, .to = now, .lanes = {id}, .settingsOnly = true, .withoutSources = true})));
    const LanePointer lane =
        fleet.lanes.empty() ? std::make_shared<const Lane>(id, LaneEvents()) : fleet.lanes.front();

    // If the feed has shown a change meanwhile, this reading may be from before it.
    lock.lock();
    if (timesCleared == timesCleared_)
        lanes_.emplace(id, lane);
    return lane;
}

/// Any reading of the feed that began after the call will do, so pings that come together share one.
Result<void> CurrentLanes::catchUp() {
    const std::uint64_t begunEarlier = readingsBegun_;
    const std::scoped_lock lock(following_);
    if (readingsBegun_ == begunEarlier) {
        ++readingsBegun_;
        lastReading_ = unlessExhausted([&] { return readFeed(); });
    }
    return lastReading_;
}

Result<void> CurrentLanes::readFeed() {
    Feed feed = TRY(emptyIfAbsent(ledger_.eventsAfter(position_)));
    const bool isAbsent = !feed.position.sequence;
    if (isAbsent || feed.startsOver || std::ranges::any_of(feed.events, changesWhatPingsMean)) {
        const std::scoped_lock lock(caching_);
        lanes_.clear();
        ++timesCleared_;
    }
    if (isAbsent || feed.startsOver || std::ranges::any_of(feed.events, mayEndUuid))
        ++uuidRevision_;
    position_ = std::move(feed.position);
    return {};
}

} // namespace stillgreen::web
