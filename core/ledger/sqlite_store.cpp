#include "core/ledger/sqlite_store.h"

#include "core/base/text.h"
#include "core/ledger/sqlite_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::int64_t stillOpen = 4;

std::int64_t outcomeColumn(const RunRow& run) {
    return run.outcome ? static_cast<std::int64_t>(*run.outcome) : stillOpen;
}

std::string reportsColumn(const RunRow& run) {
    return fmt::to_string(fmt::join(run.reports, " "));
}

#define SELECT_RUNS "SELECT id, anchor, ended, outcome, scheduled, reports FROM runs "

RunRow runAt(const sqlite::Rows& rows) {
    RunRow run{std::string(rows.text(0)), rows.instant(1), rows.instant(2)};
    if (rows.integer(3) != stillOpen)
        run.outcome = static_cast<Outcome>(rows.integer(3));
    if (!rows.isNull(4))
        run.scheduledAt = rows.instant(4);
    for (const std::string_view sequence : words(rows.text(5)))
        run.reports.push_back(parseInteger(sequence).value_or(0));
    return run;
}

std::size_t visitRuns(sqlite::Rows rows, std::size_t request, const Store::RunVisitor& visit) {
    std::size_t count = 0;
    for (; rows.next(); ++count)
        visit(request, runAt(rows));
    return count;
}

std::size_t visitEvents(sqlite::Rows rows, const Store::EventVisitor& visit) {
    std::size_t count = 0;
    for (; rows.next(); ++count)
        visit(rows.integer(0), rows.text(1));
    return count;
}

// The conditions `kind != 'run'` and `id != ''` are what let SQLite use the partial indexes, and
// `+sequence` keeps it from scanning the table to save a sort.
class SqliteStore final : public Store {
public:
    explicit SqliteStore(std::unique_ptr<sqlite::Connection> connection) : db_(std::move(connection)) {}

    Result<void> transact(Access access, const std::function<void()>& work) override {
        Result<void> result = catching([&] {
            db_->execute(access == Access::Write ? "BEGIN IMMEDIATE" : "BEGIN");
            work();
            if (access == Access::Write)
                db_->execute("COMMIT");
        });
        db_->rollBack();
        return result;
    }

    Sequence append(const EventRow& event) override {
        db_->run("INSERT INTO events (kind, subject, at, body) VALUES (?, ?, ?, ?)", nameOf(event.kind),
                 event.subject, event.at, event.body);
        return db_->lastRowId();
    }

    void removeEvents(std::span<const Sequence> events) override {
        for (const Sequence sequence : events)
            db_->run("DELETE FROM events WHERE sequence = ?", sequence);
    }

    Sequence lastSequence() override { return db_->integer("SELECT max(sequence) FROM events"); }

    void allEvents(const EventVisitor& visit) override {
        visitEvents(db_->query("SELECT sequence, body FROM events ORDER BY sequence"), visit);
    }

    void events(std::span<const Sequence> events, const EventVisitor& visit) override {
        for (const Sequence sequence : events)
            if (visitEvents(db_->query("SELECT sequence, body FROM events WHERE sequence = ?", sequence),
                            visit) == 0)
                throw Refusal({ProblemCode::Storage,
                               fmt::format("the ledger is damaged: event {} is missing", sequence),
                               {.file = db_->path()},
                               "Move what is left to a new ledger with `dump` and `import`."});
    }

    void eventsOfKind(EventKind kind, std::optional<std::string_view> subject,
                      const EventVisitor& visit) override {
        if (subject)
            visitEvents(db_->query("SELECT sequence, body FROM events WHERE kind != 'run' AND kind = ? AND "
                                   "subject = ? ORDER BY +sequence",
                                   nameOf(kind), *subject),
                        visit);
        else
            visitEvents(
                db_->query(
                    "SELECT sequence, body FROM events WHERE kind != 'run' AND kind = ? ORDER BY +sequence",
                    nameOf(kind)),
                visit);
    }

    void eventsInForce(EventKind kind, std::span<const std::string> subjects, Instant from, Instant to,
                       const EventVisitor& visit) override {
        for (const std::string& subject : subjects)
            visitEvents(
                db_->query(
                    "SELECT sequence, body FROM events WHERE kind != 'run' AND kind = ?1 AND subject = ?2 "
                    "AND at <= ?4 AND at >= coalesce((SELECT max(at) FROM events "
                    "WHERE kind != 'run' AND kind = ?1 AND subject = ?2 AND at <= ?3), ?3)",
                    nameOf(kind), subject, from, to),
                visit);
    }

    void addRuns(std::string_view lane, std::span<const RunRow> runs) override {
        Duration longest{0};
        for (const RunRow& run : runs) {
            db_->run("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", lane, outcomeColumn(run), run.end,
                     reportsColumn(run), run.anchor, run.scheduledAt, run.id);
            if (run.outcome)
                longest = std::max(longest, run.end - run.anchor);
        }
        db_->run(
            "INSERT INTO run_lanes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET longest = ?2 WHERE longest < ?2",
            lane, longest.count());
    }

    void removeRuns(std::string_view lane, std::span<const RunRow> runs) override {
        for (const RunRow& run : runs)
            db_->run("DELETE FROM runs WHERE lane = ? AND outcome = ? AND ended = ? AND reports = ?", lane,
                     outcomeColumn(run), run.end, reportsColumn(run));
    }

    std::vector<std::string> lanesWithRuns() override {
        std::vector<std::string> lanes;
        for (sqlite::Rows rows = db_->query("SELECT lane FROM run_lanes"); rows.next();)
            lanes.emplace_back(rows.text(0));
        return lanes;
    }

    bool hasHadRuns(std::string_view lane) override {
        return db_->integer("SELECT 1 FROM run_lanes WHERE lane = ?", lane) == 1;
    }

    std::vector<RunRow> runsNamed(std::string_view lane, std::span<const std::string_view> ids) override {
        std::vector<RunRow> runs;
        for (const std::string_view id : ids)
            for (sqlite::Rows rows = db_->query(
                     SELECT_RUNS "INDEXED BY runs_by_id WHERE id != '' AND lane = ? AND id = ?", lane, id);
                 rows.next();)
                runs.push_back(runAt(rows));
        return runs;
    }

    void newestResults(std::span<const std::string> lanes, Instant instant, std::size_t count,
                       const RunVisitor& visit) override {
        for (std::size_t index = 0; index < lanes.size(); ++index)
            for (const Outcome outcome : {Outcome::Failed, Outcome::PreservedLocal, Outcome::Success})
                visitRuns(
                    db_->query(SELECT_RUNS
                               "WHERE lane = ? AND outcome = ? AND ended <= ? ORDER BY ended DESC LIMIT ?",
                               lanes[index], static_cast<std::int64_t>(outcome), instant,
                               static_cast<std::int64_t>(count)),
                    index, visit);
    }

    void runsIn(std::span<const RunWindow> windows, const RunVisitor& visit) override {
        for (std::size_t index = 0; index < windows.size(); ++index)
            visitRuns(
                db_->query(SELECT_RUNS
                           "WHERE lane = ?1 AND outcome IN (0, 1, 2, 3) AND anchor <= ?3 "
                           "AND ended BETWEEN ?2 AND ?3 + (SELECT longest FROM run_lanes WHERE lane = ?1) "
                           "UNION ALL " SELECT_RUNS "WHERE lane = ?1 AND outcome = 4 AND anchor <= ?3",
                           windows[index].lane, windows[index].endedFrom, windows[index].anchoredBy),
                index, visit);
    }

    void someRunsEnded(std::span<const std::string> lanes, Instant from, Instant to, std::size_t most,
                       const RunVisitor& visit) override {
        for (std::size_t index = 0; index < lanes.size() && most > 0; ++index)
            most -= visitRuns(
                db_->query(SELECT_RUNS
                           "WHERE lane = ? AND outcome IN (0, 1, 2, 3) AND ended > ? AND ended <= ? LIMIT ?",
                           lanes[index], from, to, static_cast<std::int64_t>(most)),
                index, visit);
    }

    StoreHealth examine() override {
        StoreHealth health{"SQLite " + sqlite::version(), ledgerFormatVersion};
        for (sqlite::Rows rows = db_->query("PRAGMA integrity_check(10)"); rows.next();)
            if (rows.text(0) != "ok")
                health.faults.emplace_back(rows.text(0));
        if (!health.faults.empty())
            return health;

        health.events = db_->integer("SELECT count(*) FROM events");
        health.runs = db_->integer("SELECT count(*) FROM runs");
        const auto reported = db_->integer("SELECT count(*) FROM events WHERE kind = 'run'");
        const auto indexed =
            db_->integer("SELECT sum(length(reports) - length(replace(reports, ' ', '')) + 1) FROM runs");
        if (reported != indexed)
            health.faults.push_back(
                fmt::format("there are {} run events, but the index of runs names {}", reported, indexed));
        return health;
    }

private:
    std::unique_ptr<sqlite::Connection> db_;
};

} // namespace

Result<std::unique_ptr<Store>> openSqliteStore(const std::string& path, Store::Access access,
                                               Duration patience) {
    return catching([&]() -> std::unique_ptr<Store> {
        return std::make_unique<SqliteStore>(openLedgerFile(path, access, patience));
    });
}

} // namespace stillgreen
