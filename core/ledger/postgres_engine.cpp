#include "core/base/text.h"
#include "core/ledger/engine.h"
#include "core/ledger/postgres_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace stillgreen {
namespace {

using Access = Store::Access;
using postgres::Connection;

/// The catalogue is read as a table, because its cached lookups may not yet know of another's commit.
constexpr const char* countTables = "SELECT count(*) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = "
                                    "relnamespace WHERE nspname = 'stillgreen' AND relname = 'format'";

// Every statement is written for one of the indexes. These keep the planner to them while a table's
// statistics lag behind an import, and from compiling a query that runs once.
constexpr const char* planning = "SET LOCAL search_path = stillgreen; SET LOCAL jit = off; SET LOCAL "
                                 "enable_seqscan = off; SET LOCAL enable_bitmapscan = off; "
                                 "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET "
                                 "LOCAL max_parallel_workers_per_gather = 0;";

constexpr Duration longestConnecting = std::chrono::seconds(5);

std::int64_t lastNumberOf(Connection& connection, const std::string& sql) {
    std::int64_t number = 0;
    connection.execute(sql,
                       [&](const postgres::Row& row) { number = parseInteger(row.text(0)).value_or(0); });
    return number;
}

/// Upgrades the schema from version `from`. The caller's transaction must exclude other writers.
void migrate(Connection& connection, std::int64_t from) {
    connection.execute("SET LOCAL search_path = stillgreen");
    for (const Migration& migration : std::span(migrations).subspan(from))
        connection.execute(migration.postgres);
    connection.execute(fmt::format("UPDATE format SET version = {}", ledgerFormatVersion));
}

void createSchema(Connection& connection) {
    // Two hosts may create the schema at once, so take an advisory lock. Its number is "StGr" in ASCII.
    if (lastNumberOf(
            connection,
            fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1400129394); {}",
                        countTables)) == 0) {
        // Even IF NOT EXISTS needs the right to create a schema, which a role that was given one may lack.
        if (lastNumberOf(connection, "SELECT count(*) FROM pg_namespace WHERE nspname = 'stillgreen'") == 0)
            connection.execute("CREATE SCHEMA stillgreen");
        connection.execute("CREATE TABLE stillgreen.format (version integer NOT NULL); INSERT INTO "
                           "stillgreen.format VALUES (0)");
        migrate(connection, 0);
    }
    connection.execute("COMMIT");
}

/// Begins a transaction, and returns the format version. Writers take turns by one lock, which readers do not
/// wait for. So no transaction can commit a sequence lower than one that has been seen, and the audit cannot
/// fork.
std::int64_t begin(Connection& connection, Access access, Duration timeout) {
    // A frozen writer blocks all others until the database ends its session. A writer with a short timeout,
    // such as a ping, does little between statements, so it gets a short idle limit.
    const Duration longestIdle =
        timeout <= std::chrono::seconds(5) ? std::chrono::seconds(5) : std::chrono::seconds(120);
    const std::string opening =
        access == Access::Read ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                               : fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = "
                                             "{}; SET LOCAL idle_in_transaction_session_timeout = {}; "
                                             "SELECT set_config('synchronous_commit', 'on', true) WHERE "
                                             "current_setting('synchronous_commit') = 'off'; "
                                             "LOCK TABLE stillgreen.format IN EXCLUSIVE MODE;",
                                             std::max(timeout, tick).count(), longestIdle.count());
    // Wait a little longer than the lock timeout, so that the server's own error arrives first.
    connection.setTimeout(timeout + std::chrono::milliseconds(100));
    const std::int64_t version = lastNumberOf(connection, opening + planning + "SELECT version FROM format");
    requireKnownFormat(version);
    if (access == Access::Read)
        return version;
    if (version < ledgerFormatVersion)
        migrate(connection, version);
    return ledgerFormatVersion;
}

class PostgresEngine final : public Engine {
public:
    explicit PostgresEngine(std::string url) : url_(std::move(url)) {}

    Result<void> transact(Access access, Duration timeout, const std::function<void(Store&)>& work) override {
        return catching([&] {
            auto [connection, version] = begun(access, timeout);
            usePostgresStore(*connection, version, work);
            connection->execute("COMMIT");
            const std::scoped_lock lock(mutex_);
            if (keep_ && idle_.size() < maxIdle)
                idle_.push_back(std::move(connection));
        });
    }

    /// VACUUM lets PostgreSQL reuse the space at once, and truncate the empty end of a table.
    Result<bool> shrink(bool /*mayRewrite*/) override {
        return catching([&] {
            const std::unique_ptr<Connection> connection = connect(longestConnecting);
            connection->setTimeout(std::chrono::minutes(10));
            connection->execute("VACUUM (SKIP_LOCKED) stillgreen.events, stillgreen.runs");
            return false;
        });
    }

    void keepConnections(bool keep) override {
        const std::scoped_lock lock(mutex_);
        keep_ = keep;
        idle_.clear();
    }

private:
    static constexpr std::size_t maxIdle = 4;

    std::pair<std::unique_ptr<Connection>, std::int64_t> begun(Access access, Duration timeout) {
        // An idle connection may have been closed by the server. If it fails, open a new one.
        const Deadline deadline(timeout);
        std::unique_ptr<Connection> connection = takeIdle();
        if (connection) {
            const Result<std::int64_t> began = catching([&] { return begin(*connection, access, timeout); });
            if (began)
                return {std::move(connection), *began};
            dropIdle();
            if (deadline.passed())
                orRefuse(began);
        }
        connection = connect(std::min(timeout, longestConnecting));
        if (lastNumberOf(*connection, countTables) == 0) {
            if (access == Access::Read)
                refuseAbsentLedger();
            createSchema(*connection);
        }
        const std::int64_t version = begin(*connection, access, timeout);
        return {std::move(connection), version};
    }

    /// Tries the host that answered last before the others, since a silent host takes seconds to skip.
    std::unique_ptr<Connection> connect(Duration timeout) {
        std::unique_lock lock(mutex_);
        const postgres::HostChoice choice{.first = lastEndpoint_, .needsPrimary = true};
        lock.unlock();
        auto connection = std::make_unique<Connection>(url_, timeout, choice);
        lock.lock();
        lastEndpoint_ = connection->endpoint();
        return connection;
    }

    /// When one idle connection has failed, the others may lead to a dead host too, and each would take a
    /// whole timeout to show it.
    void dropIdle() {
        const std::scoped_lock lock(mutex_);
        idle_.clear();
    }

    std::unique_ptr<Connection> takeIdle() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty())
            return nullptr;
        std::unique_ptr<Connection> connection = std::move(idle_.back());
        idle_.pop_back();
        return connection;
    }

    std::string url_;
    std::mutex mutex_;
    std::string lastEndpoint_;
    bool keep_ = true;
    std::vector<std::unique_ptr<Connection>> idle_;
};

} // namespace

std::shared_ptr<Engine> postgresEngine(const std::string& url) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Engine>> engines;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Engine> engine = engines[url].lock();
    if (!engine)
        engines[url] = engine = std::make_shared<PostgresEngine>(url);
    return engine;
}

} // namespace stillgreen
