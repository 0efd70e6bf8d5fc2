#pragma once

#include "app/present/advice.h"
#include "core/incidents/channel_log.h"

#include <future>

namespace stillgreen::notify {

/// Looks up advice for a message on a thread of its own, so that a handbook on a share that hangs cannot hold
/// up an alert. It is for one thread at a time.
class Adviser {
public:
    explicit Adviser(Ledger ledger) : workspace_(Workspace::of(std::move(ledger))) {}

    /// Returns advice by lane id, for the open incidents that a message describes in full. Advice is left out
    /// if the lookup takes over two seconds, or an earlier lookup is still running.
    [[nodiscard]] std::map<std::string, Advice> adviceOn(const Difference& difference, const Times& times);

private:
    Workspace workspace_;
    Indexer indexer_;
    Instant knownAt_ = distantPast;
    std::map<std::string, Advice> known_;
    std::future<std::vector<Advice>> lookup_; ///< Declared last: its thread uses the other members.
};

} // namespace stillgreen::notify
