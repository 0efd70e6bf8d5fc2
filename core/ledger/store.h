#pragma once

#include "core/ledger/event_json.h"

#include <span>

namespace stillgreen {

/// An event's place in the ledger. Each is greater than all before it.
using Sequence = std::int64_t;

/// An event as an engine holds it: a line of JSON, and the columns by which it is found.
struct EventRow {
    EventKind kind = EventKind::Run;
    std::string_view subject; ///< The lane or record that it is about, if any.
    Instant at;
    std::string_view body;
};

/// A run in the derived index: where it lies in time, and which events report it.
struct RunRow {
    std::string id;
    Instant anchor;
    Instant end = never;
    std::optional<Outcome> outcome; ///< Empty while it is open.
    std::optional<Instant> scheduledAt;
    std::vector<Sequence> reports;
};

/// Selects a lane's runs that were anchored by `anchoredBy` and had not ended before `endedFrom`.
struct RunWindow {
    std::string_view lane;
    Instant endedFrom;
    Instant anchoredBy = never;
};

struct StoreHealth {
    std::string engine; ///< Its name and version.
    int formatVersion = 0;
    std::int64_t events = 0;
    std::int64_t runs = 0;
    std::vector<std::string> faults;
};

/// What a storage engine has to do. It knows rows, and no rule: Ledger decides what to store and
/// which rows to ask for. Reads take many lanes at once, so that an engine across a network can
/// answer in one trip.
///
/// Every other function may be called only inside `transact`, and throws a Refusal when storage fails.
class Store {
public:
    enum class Access { Read, Write };
    using EventVisitor = std::function<void(Sequence, std::string_view body)>;

    /// `request` is the position of the lane or window that the row answers.
    using RunVisitor = std::function<void(std::size_t request, RunRow)>;

    virtual ~Store() = default;

    /// Runs `work` on one consistent state. A write is durable on return, or did not happen at all.
    [[nodiscard]] virtual Result<void> transact(Access access, const std::function<void()>& work) = 0;

    virtual Sequence append(const EventRow& event) = 0;
    virtual void removeEvents(std::span<const Sequence> events) = 0;
    virtual Sequence lastSequence() = 0;

    /// In sequence order.
    virtual void allEvents(const EventVisitor& visit) = 0;
    virtual void events(std::span<const Sequence> events, const EventVisitor& visit) = 0;

    /// The events of any kind but Run about `subject`, or about anything; in sequence order.
    virtual void eventsOfKind(EventKind kind, std::optional<std::string_view> subject,
                              const EventVisitor& visit) = 0;

    /// For each subject, its events of that kind from the newest instant not after `from`, up to `to`.
    virtual void eventsInForce(EventKind kind, std::span<const std::string> subjects, Instant from,
                               Instant to, const EventVisitor& visit) = 0;

    virtual void addRuns(std::string_view lane, std::span<const RunRow> runs) = 0;
    virtual void removeRuns(std::string_view lane, std::span<const RunRow> runs) = 0;

    /// The lanes that have ever had a run.
    virtual std::vector<std::string> lanesWithRuns() = 0;
    virtual bool hasHadRuns(std::string_view lane) = 0;

    virtual std::vector<RunRow> runsNamed(std::string_view lane, std::span<const std::string_view> ids) = 0;

    /// For each lane and each outcome but Skipped, the `count` runs that ended last by `instant`.
    virtual void newestResults(std::span<const std::string> lanes, Instant instant, std::size_t count,
                               const RunVisitor& visit) = 0;

    virtual void runsIn(std::span<const RunWindow> windows, const RunVisitor& visit) = 0;

    /// Any `most` runs of these lanes that ended after `from` and not after `to`.
    virtual void someRunsEnded(std::span<const std::string> lanes, Instant from, Instant to, std::size_t most,
                               const RunVisitor& visit) = 0;

    virtual StoreHealth examine() = 0;
};

} // namespace stillgreen
