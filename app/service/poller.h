#pragma once

#include "app/sources/polling.h"

#include <future>

namespace stillgreen::service {

/// Polls each source when it is due, each on a thread of its own so that a slow one delays no other. When a
/// source is due is read from the ledger, so any number of processes can share the work. It is for one
/// thread.
class Poller {
public:
    /// `warn` hears when a source begins to fail, and when it works again.
    Poller(Ledger ledger, std::function<void(const std::string&)> warn)
        : ledger_(std::move(ledger)), warn_(std::move(warn)) {}
    Poller(const Poller&) = delete;
    Poller& operator=(const Poller&) = delete;
    ~Poller() { stop_.request_stop(); }

    /// It never waits. Returns when it next has something to start.
    Instant step(std::span<const sources::Source> sources, Instant now);

private:
    struct Turn {
        Instant nextAt;
        std::optional<std::string> trouble; ///< Only if it tried to poll. Empty if that went well.
    };
    struct Slot {
        std::string entry;
        std::future<Turn> turn;
        Instant nextAt = distantPast;
        int failures = 0;
    };

    static Turn takeTurn(const Ledger& ledger, const sources::Source& source, int failures, bool isEdited,
                         const std::stop_token& stop);
    void collect(const std::string& name, Slot& slot);

    Ledger ledger_;
    std::function<void(const std::string&)> warn_;
    std::stop_source stop_;
    std::map<std::string, Slot> slots_;
};

} // namespace stillgreen::service
