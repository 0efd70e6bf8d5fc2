#pragma once

#include "app/workspace/follower.h"

namespace stillgreen {

/// The evidence that a server answers from, followed between requests.
/// Any thread may use it. Its functions throw a Refusal.
class Service {
public:
    struct Settings {
        Ledger ledger; ///< It takes every write, and every question that `files` cannot answer.
        std::optional<Origin> files;
        ReadOptions reading;
        std::optional<Instant> asOf; ///< For requests that name no instant.
        bool allowsWrites = false;
    };

    explicit Service(Settings settings);

    const Settings& settings() const { return settings_; }
    const Ledger& ledger() const { return settings_.ledger; }

    Follower& forRecords() { return files_ ? *files_ : ledger_; }
    Follower& forLanes();
    Follower& forDecisions();

private:
    Settings settings_;
    Follower ledger_;
    std::optional<Follower> files_;
};

} // namespace stillgreen
