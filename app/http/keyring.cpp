#include "app/http/keyring.h"

#include "app/lanes/status.h"

#include <algorithm>

namespace stillgreen::web {

bool ReportingKey::isForAllLanes() const {
    return std::ranges::count(lanes, "*") > 0;
}

Result<bool> ReportingKey::covers(const std::string& lane, const Ledger& ledger, Instant now) const {
    if (isForAllLanes() || (!lanes.empty() && LaneSelector{.lanes = lanes}.matches(lane, {})))
        return true;
    if (tags.empty())
        return false;
    const Fleet fleet = TRY(ledger.read({.from = now, .to = now, .lanes = {lane}, .settingsOnly = true}));
    const Lane* found = fleet.lane(lane);
    return found != nullptr && LaneSelector{.tags = tags}.matches(lane, found->settingsAt(now));
}

void Keyring::refresh(const std::shared_ptr<const service::Configuration>& configuration) {
    std::string stamp = PingKey::stamp();
    const std::scoped_lock lock(mutex_);
    if (configuration == configuration_ && stamp == stamp_)
        return;
    // A file that is missing or half written must not lock every job out.
    current_ = PingKey::load().value_or(current_);
    std::vector<ReportingKey> keys{{current_}};
    for (PingKey& former : PingKey::formerKeys(clockNow()).value_or(std::vector<PingKey>()))
        keys.push_back({std::move(former)});
    for (const service::LimitedSecret& each : configuration->access.keys)
        keys.push_back({PingKey(each.secret, each.until), each.lanes, each.tags});
    keys_ = std::make_shared<const std::vector<ReportingKey>>(std::move(keys));
    configuration_ = configuration;
    stamp_ = std::move(stamp);
}

Keyring::Keys Keyring::keys() const {
    const std::scoped_lock lock(mutex_);
    return keys_;
}

std::shared_ptr<const ReportingKey> Keyring::find(std::string_view offered) const {
    const Keys all = keys();
    for (const ReportingKey& each : *all)
        if (each.key.matches(offered) && clockNow() < each.key.until())
            return {all, &each};
    return nullptr;
}

} // namespace stillgreen::web
