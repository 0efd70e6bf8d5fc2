#pragma once

#include "core/decisions/entries.h"
#include "core/json/writer.h"
#include "core/ledger/decoder.h"
#include "core/ledger/store.h"

#include <map>

namespace stillgreen {

/// A ledger's facts, decisions, observations, commits, approvals and audit, inside one transaction.
/// Lists are in the ledger's order. Its functions throw a Refusal.
class EntryStore {
public:
    /// If `scope` is not empty, only that scope's decisions are read, and their labels lose its prefix.
    /// If `actor` is not empty, what is added is stored as that person's change.
    explicit EntryStore(Store& store, std::string scope = {}, std::string actor = {})
        : store_(store), scope_(std::move(scope)), actor_(std::move(actor)) {}

    std::vector<EntryPointer> ofKinds(std::initializer_list<EventKind> kinds);
    /// The entries of `kind` that can be decoded. Adds the number of damaged ones to `unreadable`.
    std::vector<EntryPointer> readableOfKind(EventKind kind, std::size_t& unreadable);
    std::vector<EntryPointer> about(EventKind kind, std::span<const std::string> subjects);
    std::vector<EntryPointer> withIdPrefix(const std::string& prefix);
    /// The last `count` entries of `kind`.
    std::vector<EntryPointer> last(EventKind kind, std::size_t count);
    /// The last commit, if there is one, and whether a fact or a decision came after it.
    std::pair<EntryPointer, bool> head();

    /// The entries needed to resolve and judge `premises` and all that they rest on. A premise's id may be
    /// a prefix. The cost is proportional to the result, and not to the size of the ledger.
    std::vector<EntryPointer> reachableFrom(std::vector<Premise> premises);
    /// The last sighting of each of these observations, up to `asOf`.
    std::vector<EntryPointer> lastSightings(std::span<const std::string> observations, Instant asOf);

    /// Refuses an instant for which the decisions that then stood may have been pruned.
    void requireKeptAt(Instant asOf);

    /// Stores an entry so that it supersedes those about its subject, even if their clock was ahead.
    /// Returns it as it was stored.
    Entry add(Entry entry);
    /// Appends an entry to the audit's hash chain. `details` must hold no secret.
    void audit(AuditEvent event, Json details, Instant at);

private:
    using Found = std::map<Sequence, EntryPointer>;

    Store::EventVisitor into(Found& found);
    void findAbout(EventKind kind, std::span<const std::string> subjects, Found& found);
    void append(const EntryPointer& entry);

    Store& store_;
    std::string scope_;
    std::string actor_;
    StoredEventDecoder decoder_;
};

} // namespace stillgreen
