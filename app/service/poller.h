#pragma once

#include "app/sources/polling.h"

#include <future>

namespace stillgreen::service {

enum class Severity { News, Warning };

/// Receives each new problem as a Warning, and its end as News.
using Log = std::function<void(Severity, const std::string&)>;

/// Polls each source when it is due, each on a thread of its own so that a slow one delays no other. When a
/// source is due is read from the ledger, so any number of processes can share the work. It is for one
/// thread.
class Poller {
public:
    Poller(Ledger ledger, Log log) : ledger_(std::move(ledger)), log_(std::move(log)) {}
    Poller(const Poller&) = delete;
    Poller& operator=(const Poller&) = delete;
    ~Poller() { stop_.request_stop(); }

    /// Starts the polls that are due, without waiting for them. Returns when the next one is due.
    Instant step(std::span<const sources::Source> sources, Instant now);

    /// A sentence for each of `sources` whose last poll here failed.
    std::vector<std::string> troubles(std::span<const sources::Source> sources) const;

private:
    struct Turn {
        Instant nextAt;
        /// Empty if the last poll succeeded, whoever made it. Otherwise it is unset if no poll was tried.
        std::optional<std::string> trouble;
    };
    struct Slot {
        std::string entry;
        std::future<Turn> turn;
        Instant nextAt = distantPast;
        int failures = 0;
        std::string trouble; ///< Empty unless the last poll failed.
    };

    static Turn takeTurn(const Ledger& ledger, const sources::Source& source, int failures, bool isEdited,
                         const std::stop_token& stop);
    void collect(const std::string& name, Slot& slot);

    Ledger ledger_;
    Log log_;
    std::stop_source stop_;
    std::map<std::string, Slot> slots_;
};

} // namespace stillgreen::service
