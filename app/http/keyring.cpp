#include "app/http/keyring.h"

#include "app/present/status.h"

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
    const std::scoped_lock lock(mutex_);
    std::string current = PingKey::fromEnvironment();
    std::string former;
    if (current.empty()) {
        // A rotation writes these two files in the opposite order, so one of them always has the old key.
        current = files_.textOf(
            PingKey::path(),
            "the ping key and the lanes' URLs are revoked. A start without that file makes new ones");
        former = files_.textOf(PingKey::formerPath());
    }
    const std::vector<LimitedSecret>& entries = configuration->access.keys;
    std::vector<std::string> texts;
    for (const LimitedSecret& entry : entries)
        texts.push_back(files_.secretOf(entry));
    texts.insert(texts.end(), {current, former});
    if (configuration == configuration_ && texts == texts_)
        return;

    std::vector<ReportingKey> keys{{PingKey(current)}};
    for (PingKey& key : PingKey::formerKeysIn(former, clockNow()))
        keys.push_back({std::move(key)});
    for (std::size_t index = 0; index < entries.size(); ++index)
        keys.push_back({PingKey(texts[index], entries[index].until), entries[index].rights.lanes,
                        entries[index].rights.tags});
    std::erase_if(keys, [](const ReportingKey& each) { return each.key.text().empty(); });
    keys_ = std::make_shared<const std::vector<ReportingKey>>(std::move(keys));
    configuration_ = configuration;
    texts_ = std::move(texts);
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
