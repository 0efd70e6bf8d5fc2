#pragma once

#include "core/base/deadline.h"
#include "core/ledger/appending.h"
#include "core/ledger/engine.h"
#include "core/ledger/feed.h"
#include "core/ledger/lane_scope.h"
#include "core/ledger/prune_plan.h"
#include "core/ledger/spool.h"
#include "core/reconcile/fleet.h"

#include <map>
#include <set>

/// The ledger stores events durably, in SQLite or PostgreSQL, and holds no rule about lanes. To answer a
/// question it selects just enough events for the in-memory judge (selection.h). Events that could not be
/// written wait in a spool on the local disk (spool.h), and count in every read. store.h is what an engine
/// has to implement, and feed.h tells a reader what has changed.
namespace stillgreen {

class EntryStore;
class NarrowedEngine;
class RemoteEngine;
struct Selection;

/// A handle to the append-only history of events, including those that wait in its spool.
///
/// Any thread may use any copy. Reads never create the ledger; the first write does.
class Ledger {
public:
    /// How long a writer waits for other writers by default.
    static constexpr Duration defaultTimeout = std::chrono::seconds(25);

    /// The ledger at `chosen`, or if that is empty at `$STILLGREEN_DB`, or else at `usualPath`. A URL names a
    /// PostgreSQL database. Nothing is opened yet.
    explicit Ledger(const std::string& chosen = {});

    /// The default ledger's path, in the user's data folder.
    [[nodiscard]] static std::string usualPath();

    /// An empty ledger in memory. It lasts as long as any copy of the handle.
    [[nodiscard]] static Ledger inMemory();

    /// The ledger that another process serves at `url`. This handle has no spool and no files.
    [[nodiscard]] static Ledger servedAt(std::string url, std::shared_ptr<RemoteEngine> engine);

    /// The location to show to people: the file, or the URL without its password. Empty for a ledger in
    /// memory.
    const std::string& path() const { return path_; }
    /// A name that does not depend on the working directory: the real path, or the URL without its password.
    /// That of a narrowed ledger also has a hash of its scope, so that a cache keeps the two apart.
    std::string identity() const;
    /// The location to reopen the ledger with. It may hold a password, so never show or store it.
    const std::string& location() const { return location_; }
    /// The files that a write changes.
    std::vector<std::string> files() const;
    Engine& engine() const;
    /// A copy that waits for other processes only until `deadline`, but always for at least a quarter of a
    /// second.
    [[nodiscard]] Ledger until(Deadline deadline) const;

    /// A copy that tells `progress` how far its long reads have come.
    [[nodiscard]] Ledger reportingTo(Progress progress) const;
    const Progress& progress() const { return progress_; }

    /// A copy that sees only the decisions of `scope`, and makes new ones there. An empty name means all
    /// scopes.
    [[nodiscard]] Result<Ledger> inScope(std::string scope) const;
    const std::string& scope() const { return scope_; }

    /// A copy that has only the lanes inside `scope`, in every function and in every Store and Engine that it
    /// hands out. Those lanes get the verdicts that they have in the whole ledger. It has no records,
    /// dashboards or messages. Entries, upkeep, spooling and any write that reaches outside fail with
    /// Forbidden.
    ///
    /// The copy, and copies of it, remember which lanes are inside, so keep it for later calls. An empty
    /// scope is refused, and so is narrowing twice.
    [[nodiscard]] Result<Ledger> narrowedTo(LaneScope scope) const;
    bool isNarrowed() const { return narrowed_ != nullptr; }

    /// A copy for an AI agent's `tool`. Its `append` also writes an audit entry, in the same transaction.
    [[nodiscard]] Ledger forAgent(std::string tool) const;

    /// A copy that stores each change that a person can make with `name` as its `by`, whatever the event
    /// says. With an empty name, as by default, events are stored as they come.
    [[nodiscard]] Ledger actingAs(std::string name) const;
    const std::string& actor() const { return actor_; }

    /// A copy whose writes each begin with `precondition`, which throws a Refusal to prevent the write.
    [[nodiscard]] Ledger writingOnlyIf(std::function<void(Store&)> precondition) const;

    /// Runs `work` in one transaction on the store, without the spool. `work` may throw a Refusal.
    [[nodiscard]] Result<void> transact(Store::Access access, const std::function<void(Store&)>& work,
                                        Duration timeout = defaultTimeout) const;

    /// Durably stores all of `events` or none, and delivers the spool too. Events that the ledger already has
    /// are left out. Secrets in a run's text are redacted first.
    [[nodiscard]] Result<Appended> append(std::vector<Event> events, Instant now,
                                          const Progress& progress = {},
                                          Duration timeout = defaultTimeout) const;

    /// Saves an event that `append` could not store, for a later `append` to deliver. Returns the spool file.
    [[nodiscard]] Result<std::string> spool(Event event) const;

    /// Reads enough events to judge the lanes and span of `query` exactly as the whole ledger would.
    [[nodiscard]] Result<Fleet> read(const LedgerQuery& ledgerQuery) const;

    /// The records that have been ingested and not retired.
    [[nodiscard]] Result<std::vector<RecordVersion>> records() const;

    /// Every version of every record, in order.
    [[nodiscard]] Result<std::vector<RecordVersion>> recordVersions() const;

    /// The earliest instant that any stored report of these runs names, or `never`.
    [[nodiscard]] Result<Instant> earliestReportOf(std::span<const RunName> runs) const;

    /// The runs stored under the id `lane`, ignoring renames, that are open or ended at `from` or later. They
    /// are sorted by anchor. The cost is proportional to the result.
    [[nodiscard]] Result<std::vector<Run>> runsSince(const std::string& lane, Instant from) const;

    [[nodiscard]] Result<std::vector<Alias>> aliases() const;
    [[nodiscard]] Result<Renames> renames() const;
    [[nodiscard]] Result<std::vector<ListingRead>> listingsSince(Instant from) const;
    [[nodiscard]] Result<HolidayLists> holidayLists() const;
    /// Visits the events of `kinds` that are dated `from` or later, one kind after another, each in stored
    /// order. `kinds` must not include Run.
    [[nodiscard]] Result<void> readAll(std::initializer_list<EventKind> kinds,
                                       const std::function<void(Event)>& visit,
                                       Instant from = distantPast) const;

    /// The lanes that have ever needed one of `ids`. If `indirectly`, also those that needed them, and so on.
    [[nodiscard]] Result<std::vector<std::string>> lanesNeeding(std::span<const std::string> ids,
                                                                bool indirectly) const;
    /// The lane ids under which a run has been reported, sorted.
    [[nodiscard]] Result<std::vector<std::string>> lanesWithRuns() const;
    /// The current ids of the lanes that were declared and have never run.
    [[nodiscard]] Result<std::vector<std::string>> lanesWithoutRuns() const;
    /// The lane ids that were ever declared or run, former ones too. If the sorted list `candidates` is not
    /// empty, only those in it.
    [[nodiscard]] Result<std::set<std::string>> laneIds(std::span<const std::string> candidates = {}) const;

    /// `readEntries` and `writeEntries` run `work` on the facts, decisions and other entries, in one
    /// transaction. `work` may throw a Refusal.
    [[nodiscard]] Result<void> readEntries(const std::function<void(EntryStore&)>& work) const;
    [[nodiscard]] Result<void> writeEntries(const std::function<void(EntryStore&)>& work) const;

    /// Fails, within a few seconds, if the ledger is absent or unreachable.
    [[nodiscard]] Result<void> requireReadable() const;

    /// The events after `position`. Fails within a few seconds if the ledger is unreachable.
    [[nodiscard]] Result<Feed> eventsAfter(const FeedPosition& position) const;

    struct Changed {
        Feed feed;
        /// If the feed starts over, the whole query. Otherwise the lanes that changed, and the dashboards.
        /// Empty if nothing changed.
        std::optional<Fleet> fleet;
    };

    /// The events after a position, and what they changed of a query, both from one state of the ledger.
    [[nodiscard]] Result<Changed> readChanges(const FeedPosition& position,
                                              const LedgerQuery& ledgerQuery) const;

    /// The read behind `read` (given a query), `eventsAfter` (a position) and `readChanges` (both). With a
    /// `relay`, the selected events go there, and those in the result are incomplete.
    [[nodiscard]] Result<Selection> select(const FeedPosition* position, const LedgerQuery* ledgerQuery,
                                           const Relay* relay = nullptr) const;

    /// Every event as a line of JSON, in order. `write` may throw a Refusal to stop.
    [[nodiscard]] Result<void> dump(const std::function<void(std::string_view line)>& write) const;

    /// Removes old events and frees their space. It works in short steps, so that other writers can go on.
    [[nodiscard]] Result<Pruned> prune(const PruneTerms& terms) const;
    /// The instant up to which history was pruned, or `distantPast`. No earlier instant can be verified.
    [[nodiscard]] Result<Instant> horizon() const;

    /// Replaces `file` with a SQLite ledger that holds one consistent state of this one, and its spool.
    [[nodiscard]] Result<void> backUp(const std::string& file) const;

    /// Atomically replaces all events with those of `backup`, followed by those that `further` returns. Other
    /// processes may keep using the ledger. `further` is called once they can write no more, so it may read
    /// the ledger's last state. If `keptAs` is not empty, the old events are saved in a new SQLite ledger at
    /// that path.
    [[nodiscard]] Result<void> replaceWith(const Ledger& backup,
                                           const std::function<Result<std::vector<Event>>()>& further,
                                           const std::string& keptAs) const;

    struct Health {
        StoreHealth store;
        std::vector<std::string> spooled;
        Instant horizon = distantPast;
        /// Daily growth on disk, averaged over the last week. Empty for a ledger under an hour old.
        std::optional<double> bytesPerDay;
    };

    /// Checks the storage, and that every event can be read.
    [[nodiscard]] Result<Health> examine(Instant now) const;

private:
    explicit Ledger(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

    /// Fails with Forbidden if the ledger is narrowed. `what` completes "cannot …".
    [[nodiscard]] Result<void> requireWhole(std::string_view what) const;

    /// `transactWhole` and `readWhole` are `transact` and `readWithSpool` without the narrowing.
    [[nodiscard]] Result<void> transactWhole(Store::Access access, const std::function<void(Store&)>& work,
                                             Duration timeout) const;
    [[nodiscard]] Result<void> readWhole(const std::function<void(Store&, std::span<const Event>)>& work,
                                         Duration timeout = defaultTimeout) const;

    /// Runs `work` on `whole`, or if the ledger is narrowed, on the part of it that is inside.
    void within(Store& whole, const std::function<void(Store&)>& work) const;

    /// Runs `work` on the store and the spooled events. If only the spool exists so far, the store is empty.
    [[nodiscard]] Result<void> readWithSpool(const std::function<void(Store&, std::span<const Event>)>& work,
                                             Duration timeout = defaultTimeout) const;

    /// Like `readWithSpool`, for work that ignores the spool.
    [[nodiscard]] Result<void> readStore(const std::function<void(Store&)>& work) const;

    std::string location_;
    std::string path_;
    std::shared_ptr<Engine> engine_;
    std::shared_ptr<NarrowedEngine> narrowed_; ///< Null unless the ledger is narrowed.
    Spool spool_;
    std::string scope_;
    std::string agentsTool_;
    std::string actor_;
    std::optional<Deadline> deadline_;
    Progress progress_;
    std::function<void(Store&)> precondition_;
};

/// Turns the error "there is no ledger" into an empty value, for a read that may come before the first write.
template <class Value>
[[nodiscard]] Result<Value> emptyIfAbsent(Result<Value> result) {
    if (!result && result.error().code == ProblemCode::NoLedger)
        return Value();
    return result;
}

} // namespace stillgreen
