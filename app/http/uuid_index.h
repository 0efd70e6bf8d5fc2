#pragma once

#include "app/http/keyring.h"

#include <map>

namespace stillgreen::web {

/// Which lane each ping UUID stands for: those that the keys give, those that other servers issued, and those
/// that came from Healthchecks. Any thread may use it.
class UuidIndex {
public:
    UuidIndex(Ledger ledger, const Keyring& keyring) : ledger_(std::move(ledger)), keyring_(keyring) {}

    /// The lane of `uuid`. Empty if the UUID is unknown or revoked. `revision` is a number that has to grow
    /// whenever the ledger may have a new revocation.
    [[nodiscard]] Result<std::string> laneOf(const std::string& uuid, std::uint64_t revision);

private:
    struct Entry {
        std::string lane;
        Instant until = never; ///< When the UUID, or the key that gives it, stops working.
    };
    struct Listing {
        std::map<std::string, Entry> byFingerprint;
        Keyring::Keys keys;
        std::uint64_t revision = 0;
    };

    Result<Listing> list(Keyring::Keys keys, std::uint64_t revision) const;

    Ledger ledger_;
    const Keyring& keyring_;
    std::mutex relisting_;
    std::mutex mutex_; ///< Guards `listing_`.
    Listing listing_;
};

} // namespace stillgreen::web
