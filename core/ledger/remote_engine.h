#pragma once

#include "core/ledger/appending.h"
#include "core/ledger/engine.h"
#include "core/ledger/feed.h"

namespace stillgreen {

class LaneView;

/// What one read found in one state of a ledger, before a fleet is built from it.
struct Selection {
    Feed feed;
    std::optional<FleetBuilder> events;   ///< Empty if there was no query, or nothing of it has changed.
    std::vector<std::string> lanes;       ///< The lanes that `events` were selected for. Empty means all.
    std::shared_ptr<const LaneView> view; ///< Null unless the ledger is narrowed.
};

/// An engine for a ledger that another process holds. That process selects the events, since selecting takes
/// many reads of one state, and only that process can see the ledger's spool.
class RemoteEngine : public Engine {
public:
    /// Answers `Ledger::select`.
    [[nodiscard]] virtual Result<Selection> select(const FeedPosition* position,
                                                   const LedgerQuery* ledgerQuery, Duration timeout) = 0;

    /// Answers `Ledger::append`.
    [[nodiscard]] virtual Result<Appended> append(const std::vector<Event>& events, Duration timeout) = 0;

    /// Answers `Ledger::identity`.
    virtual std::string identity() const = 0;
};

} // namespace stillgreen
