#include "app/http/shared_uuids.h"

#include "app/config/issued_secrets.h"

namespace stillgreen::web {

void SharedUuids::follow(const Keyring::Keys& keys) {
    constexpr Duration retryAfter = std::chrono::seconds(5);
    if (update_.valid()) {
        if (update_.wait_for(Duration::zero()) != std::future_status::ready)
            return;
        if (update_.get()) {
            stored_ = tried_;
            nextUpdate_ = Deadline(std::chrono::minutes(1));
        }
    }
    if (keys == tried_ && !nextUpdate_.passed())
        return;
    tried_ = keys;
    nextUpdate_ = Deadline(retryAfter);

    // UUIDs are shortened only after a change, so that two servers with one id cannot keep undoing each
    // other.
    const auto update = [ledger = ledger_.until(nextUpdate_), keys, hasChanged = keys != stored_] {
        std::vector<PingKey> withUuids;
        for (const ReportingKey& each : *keys)
            if (each.isForAllLanes())
                withUuids.push_back(each.key);
        return updateSharedUuids(ledger, withUuids, hasChanged);
    };
    std::ignore = unlessExhausted([&] {
        update_ = std::async(std::launch::async, [update] { return unlessExhausted(update).has_value(); });
        return Result<void>();
    });
}

} // namespace stillgreen::web
