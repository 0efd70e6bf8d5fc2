#pragma once

#include "core/ledger/appending.h"
#include "core/ledger/selection.h"
#include "core/ledger/spool.h"
#include "core/reconcile/fleet.h"

namespace stillgreen {

/// The append-only history, together with whatever waits in its spool.
///
/// It holds no connection: each operation opens one, so any thread or process may use a copy at
/// any time. Only `append` and `prune` write, and only `append` creates the ledger.
class Ledger {
public:
    /// How long a writer ordinarily waits its turn.
    static constexpr Duration usualPatience = std::chrono::seconds(25);

    /// `chosen` if it is not empty, else `$STILLGREEN_DB`, else the user's data folder.
    explicit Ledger(const std::string& chosen = {});

    const std::string& path() const { return path_; }

    /// Stores all of `events` or none, durably, with any that were spooled. Those already there are
    /// left out. Secrets in a run's text are redacted first.
    [[nodiscard]] Result<Appended> append(std::vector<Event> events, Instant now,
                                          const Progress& progress = {},
                                          Duration patience = usualPatience) const;

    /// Keeps an event that `append` could not store, for a later one to deliver. Returns its file.
    [[nodiscard]] Result<std::string> spool(Event event) const;

    /// A fleet that judges each instant of the interest as the whole ledger would.
    [[nodiscard]] Result<Fleet> read(const Interest& interest) const;

    /// The records that have been ingested and not retired.
    [[nodiscard]] Result<std::vector<RecordVersion>> records() const;

    [[nodiscard]] Result<std::vector<Alias>> aliases() const;

    /// Differs whenever what `read` would return may have.
    [[nodiscard]] Result<std::string> revision() const;

    /// Every event as a line of JSON, in order. `write` may throw a Refusal to stop.
    [[nodiscard]] Result<void> dump(const std::function<void(std::string_view line)>& write) const;

    struct Pruned {
        Instant horizon;
        std::size_t runs = 0;
        std::size_t dashboards = 0;
    };

    /// Removes the runs and dashboards that no answer from `horizon` on depends on.
    [[nodiscard]] Result<Pruned> prune(Instant horizon, bool dryRun) const;

    struct Health {
        StoreHealth store;
        std::vector<std::string> spooled;
        Instant horizon = dawn;
    };

    /// Checks the storage, and that every event can be read.
    [[nodiscard]] Result<Health> examine() const;

private:
    [[nodiscard]] Result<void> transact(Store::Access access, const std::function<void(Store&)>& work,
                                        Duration patience = usualPatience) const;

    /// `work` on the store, and the spooled events; a ledger that so far is only a spool will do.
    [[nodiscard]] Result<std::vector<Event>> readWithSpool(const std::function<void(Store&)>& work) const;

    std::string path_;
    Spool spool_;
};

} // namespace stillgreen
