#pragma once

#include "core/ledger/selection.h"

#include <map>
#include <set>

/// A ledger's feed of changes. Writers take turns in both engines, so no event can appear with a
/// sequence below one that has been seen.
namespace stillgreen {

/// How far a reader has read the feed. The default value means that it has read nothing.
struct FeedPosition {
    std::optional<Sequence> sequence;
    std::string lastLine; ///< The event at `sequence`, used to detect that the ledger was replaced.
    /// The events that were in the spool, keyed by their JSON lines.
    std::map<std::string, Event> spooled;
    /// The outages known from leases but not yet stored as events. Unset for a reader that ignores outages.
    std::optional<std::vector<Outage>> unrecordedOutages;
};

/// What has happened since a position.
struct Feed {
    /// Past this many new events, reading the ledger afresh is quicker than going through them.
    static constexpr Sequence maxEvents = 10'000;

    FeedPosition position;
    /// Whether the reader has to read everything afresh: the first time, after a prune, when it is
    /// far behind, when an outage begins or ends, and when another ledger has taken this one's place.
    bool startsOver = false;
    /// The new events in order, then any that entered or left the spool. Empty if `startsOver`.
    std::vector<Event> events;

    bool isEmpty() const { return !startsOver && events.empty(); }
    bool touches(Scope scope) const;
    /// The ids of the lanes that the events are about.
    std::set<std::string> lanes() const;
};

/// The changes since `position`. `spooled` is what the spool holds now. Call it inside a transaction.
[[nodiscard]] Feed feedAfter(Store& store, const FeedPosition& position, std::span<const Event> spooled);

/// The lanes of `query` that must be read again after `feed`. Only for a feed that does not start over.
[[nodiscard]] std::vector<std::string> lanesToReadAgain(Store& store, const Feed& feed,
                                                        const LedgerQuery& ledgerQuery);

/// The current ids of the lanes that have ever needed one of `lanes`. If `indirectly`, also of the lanes that
/// needed those, and so on.
[[nodiscard]] std::set<std::string> readersOf(Store& store, std::set<std::string> lanes, bool indirectly);

} // namespace stillgreen
