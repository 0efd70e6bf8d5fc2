#include "core/ledger/ledger.h"

#include "core/base/folders.h"
#include "core/base/redaction.h"
#include "core/ledger/decoder.h"
#include "core/ledger/sqlite_store.h"

#include <algorithm>

namespace stillgreen {
namespace {

using Access = Store::Access;

std::string resolve(const std::string& chosen) {
    if (!chosen.empty())
        return chosen;
    const std::string configured = environmentValue("STILLGREEN_DB");
    return configured.empty() ? userFolder("XDG_DATA_HOME", ".local/share") + "/stillgreen/ledger.db"
                              : configured;
}

void redact(Event& event) {
    if (auto* run = std::get_if<Run>(&event))
        for (std::string* text : {&run->url, &run->summary, &run->output})
            if (!text->empty())
                *text = redacted(*text);
}

Ledger::Pruned removeUnneeded(Store& store, Instant horizon, bool dryRun) {
    const SelectedEvents needed = selectEvents(store, {horizon, horizon});
    const auto isNeeded = [&](Sequence sequence) {
        return std::ranges::binary_search(needed.rest, sequence);
    };
    Ledger::Pruned pruned{horizon};

    std::vector<Sequence> unneeded;
    store.eventsInForce(EventKind::Dashboard, std::array{std::string()}, dawn, horizon,
                        [&](Sequence sequence, std::string_view) {
                            if (!isNeeded(sequence))
                                unneeded.push_back(sequence);
                        });
    pruned.dashboards = unneeded.size();

    for (const std::string& lane : needed.lanes) {
        std::vector<RunRow> runs;
        store.runsIn(std::array{RunWindow{lane, dawn, horizon}}, [&](std::size_t, RunRow run) {
            if (!isNeeded(run.reports.front())) {
                unneeded.insert(unneeded.end(), run.reports.begin(), run.reports.end());
                runs.push_back(std::move(run));
            }
        });
        pruned.runs += runs.size();
        if (!dryRun)
            store.removeRuns(lane, runs);
    }
    if (!dryRun && !unneeded.empty()) {
        // First, so that the greatest sequence is never removed and so never given out twice.
        const Event mark = Horizon{horizon};
        store.append({EventKind::Horizon, {}, horizon, eventLine(mark)});
        store.removeEvents(unneeded);
    }
    return pruned;
}

} // namespace

Ledger::Ledger(const std::string& chosen) : path_(resolve(chosen)), spool_(path_) {}

Result<void> Ledger::transact(Access access, const std::function<void(Store&)>& work,
                              Duration patience) const {
    const std::unique_ptr<Store> store = TRY(openSqliteStore(path_, access, patience));
    return store->transact(access, [&] { work(*store); }).map_error([&](const Problem& problem) {
        return problem.code == ProblemCode::Storage ? inFile(problem, path_) : problem;
    });
}

Result<std::vector<Event>> Ledger::readWithSpool(const std::function<void(Store&)>& work) const {
    // The spool first: an event that is delivered meanwhile is then seen twice rather than never.
    std::vector<Event> spooled;
    for (const std::string& file : spool_.files())
        if (auto event = TRY(Spool::read(file)))
            spooled.push_back(std::move(*event));
    if (auto done = transact(Access::Read, work);
        !done && (spooled.empty() || done.error().code != ProblemCode::NoLedger))
        return fail(done.error());
    return spooled;
}

Result<Appended> Ledger::append(std::vector<Event> events, Instant now, const Progress& progress,
                                Duration patience) const {
    for (Event& event : events) {
        TRY(requirePlausible(event, now));
        redact(event);
    }
    // A spool file that cannot be read stays where it is, for readers to complain of.
    std::vector<Event> spooled;
    std::vector<std::string> delivered;
    for (const std::string& file : spool_.files()) {
        if (auto event = Spool::read(file).value_or(std::nullopt)) {
            spooled.push_back(std::move(*event));
            delivered.push_back(file);
        }
    }

    Appended appended;
    TRY(transact(
        Access::Write,
        [&](Store& store) {
            appendEvents(store, std::move(spooled));
            appended = appendEvents(store, std::move(events), progress);
        },
        patience));
    std::ranges::for_each(delivered, Spool::remove);
    return appended;
}

Result<std::string> Ledger::spool(Event event) const {
    redact(event);
    return spool_.add(event);
}

Result<Fleet> Ledger::read(const Interest& interest) const {
    std::vector<Event> events;
    const std::vector<Event> spooled = TRY(readWithSpool([&](Store& store) {
        SelectedEvents selected = selectEvents(store, interest);
        events = std::move(selected.standing);
        events.reserve(events.size() + selected.rest.size());
        store.events(selected.rest, StoredEventDecoder().into(events));
    }));
    events.insert(events.end(), spooled.begin(), spooled.end());
    return fleetFrom(std::move(events));
}

Result<std::vector<RecordVersion>> Ledger::records() const {
    std::vector<Event> versions;
    TRY(readWithSpool([&](Store& store) {
        store.eventsOfKind(EventKind::Record, std::nullopt, StoredEventDecoder().into(versions));
    }));
    return currentRecords(versions);
}

Result<std::vector<Alias>> Ledger::aliases() const {
    std::vector<Alias> aliases;
    TRY(readWithSpool([&](Store& store) {
        store.eventsOfKind(EventKind::Alias, std::nullopt, StoredEventDecoder().into(aliases));
    }));
    return aliases;
}

Result<std::string> Ledger::revision() const {
    Sequence last = 0;
    const std::size_t spooled = TRY(readWithSpool([&](Store& store) { last = store.lastSequence(); })).size();
    return std::to_string(last) + '+' + std::to_string(spooled);
}

Result<void> Ledger::dump(const std::function<void(std::string_view line)>& write) const {
    const std::vector<Event> spooled = TRY(readWithSpool(
        [&](Store& store) { store.allEvents([&](Sequence, std::string_view body) { write(body); }); }));
    return catching([&] {
        for (const Event& event : spooled)
            write(eventLine(event));
    });
}

Result<Ledger::Pruned> Ledger::prune(Instant horizon, bool dryRun) const {
    // Opening it to write would create a ledger that is not there.
    TRY(revision());
    Pruned pruned;
    TRY(transact(dryRun ? Access::Read : Access::Write,
                 [&](Store& store) { pruned = removeUnneeded(store, horizon, dryRun); }));
    return pruned;
}

Result<Ledger::Health> Ledger::examine() const {
    Health health{.spooled = spool_.files()};
    TRY(readWithSpool([&](Store& store) {
        health.store = store.examine();
        if (!health.store.faults.empty())
            return;
        StoredEventDecoder decoder;
        store.allEvents([&](Sequence sequence, std::string_view body) {
            if (const Event event = decoder.decode(sequence, body); kindOf(event) == EventKind::Horizon)
                health.horizon = std::max(health.horizon, instantOf(event));
        });
    }));
    return health;
}

} // namespace stillgreen
