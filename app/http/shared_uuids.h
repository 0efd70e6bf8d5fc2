#pragma once

#include "app/http/keyring.h"
#include "core/base/deadline.h"

#include <future>

namespace stillgreen::web {

/// Keeps the ledger's hashes of this server's ping UUIDs in step with its keys, so that a UUID ends on every
/// server when its key does. It is for one thread.
class SharedUuids {
public:
    explicit SharedUuids(Ledger ledger) : ledger_(std::move(ledger)) {}

    /// Starts an update in the background if `keys` have changed, and otherwise once a minute. It never
    /// waits.
    void follow(const Keyring::Keys& keys);

private:
    Ledger ledger_;
    Keyring::Keys stored_; ///< The keys of the last update that succeeded.
    Keyring::Keys tried_;  ///< The keys of the last update that began.
    Deadline nextUpdate_;
    std::future<bool> update_;
};

} // namespace stillgreen::web
