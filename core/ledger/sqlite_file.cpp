#include "core/ledger/sqlite_file.h"

#include "core/base/descriptor.h"
#include "core/base/folders.h"
#include "core/ledger/engine.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace stillgreen {
namespace {

namespace fs = std::filesystem;

/// "StGr"
constexpr std::int64_t applicationId = 0x53744772;

// Times are Unix milliseconds. `runs` and `run_lanes` are derived from the events of kind 'run'.
constexpr const char* firstVersion = R"(
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    body     TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, subject, at) WHERE kind != 'run';

CREATE TABLE runs (
    lane      TEXT NOT NULL,
    outcome   INTEGER NOT NULL, -- 0 failed, 1 preserved_local, 2 success, 3 skipped, 4 open
    ended     INTEGER NOT NULL, -- the year 10000 while open
    reports   TEXT NOT NULL,    -- the sequences of its events, with spaces between
    anchor    INTEGER NOT NULL,
    scheduled INTEGER,
    id        TEXT NOT NULL,
    PRIMARY KEY (lane, outcome, ended, reports)
) WITHOUT ROWID;
CREATE INDEX runs_by_id ON runs (lane, id) WHERE id != '';

CREATE TABLE run_lanes (
    lane    TEXT PRIMARY KEY,
    longest INTEGER NOT NULL -- of its finished runs, to bound the search for those open at an instant
) WITHOUT ROWID;
)";

constexpr const char* secondVersion = R"(
ALTER TABLE events ADD COLUMN id TEXT;
CREATE INDEX events_by_id ON events (id) WHERE id IS NOT NULL;
CREATE INDEX events_in_order ON events (kind) WHERE kind != 'run';
)";

/// Each leads from the format version that is its position to the next.
constexpr std::array<const char*, ledgerFormatVersion> migrations{firstVersion, secondVersion};

/// SQLite gives the files beside a database its permissions, so they are private too.
void createPrivately(const std::string& path) {
    const auto create = [&] {
        return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    };
    if (!makePrivateFolder(fs::path(realPath(path)).parent_path()) || (!create() && errno != EEXIST) ||
        ::access(path.c_str(), W_OK) != 0) {
        Problem problem = systemProblem("write the ledger", path);
        problem.code = ProblemCode::Storage;
        throw Refusal(std::move(problem));
    }
}

/// Even to read, SQLite makes files beside the database. Where it cannot, nobody else is likely to
/// be writing either, and the ledger can still be read as a file that does not change.
bool canKeepLog(const fs::path& file) {
    constexpr std::uintmax_t roomForLogIndex = 65536;
    std::error_code error;
    return ::access(file.c_str(), W_OK) == 0 && ::access(file.parent_path().c_str(), W_OK) == 0 &&
           fs::space(file, error).free >= roomForLogIndex;
}

/// Zero for an empty database.
int formatVersionOf(sqlite::Connection& connection) {
    sqlite::Rows row =
        connection.query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                         "FROM pragma_application_id, pragma_user_version");
    row.next();
    if (row.integer(0) == 0 && row.integer(1) == 0 && row.integer(2) == 0)
        return 0;
    if (row.integer(0) != applicationId)
        throw Refusal({.code = ProblemCode::Storage,
                       .message = "this is a SQLite database, but not a Stillgreen ledger",
                       .help = "Check the path. The file was left as it is."});
    requireKnownFormat(row.integer(1));
    return static_cast<int>(row.integer(1));
}

} // namespace

std::unique_ptr<sqlite::Connection> openLedgerFile(const std::string& path, Store::Access access,
                                                   Duration timeout) {
    std::error_code error;
    if (access == Store::Access::Write)
        createPrivately(path);
    else if (fs::status(path, error).type() == fs::file_type::not_found)
        refuseAbsentLedger();

    const fs::path real = realPath(path);
    const bool hasLog = fs::file_size(real.string() + "-wal", error) > 0 && !error;
    using Mode = sqlite::Connection::Mode;
    auto connection = std::make_unique<sqlite::Connection>(
        path,
        hasLog || access == Store::Access::Write || canKeepLog(real) ? Mode::ReadWrite : Mode::Unchanging,
        timeout);

    connection->allowCheckpointOnClose(!hasLog);
    const bool ready = formatVersionOf(*connection) > 0;
    connection->allowCheckpointOnClose(true);
    if (!ready && access == Store::Access::Read)
        refuseAbsentLedger();
    connection->execute(
        "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864");
    if (!ready)
        connection->useWriteAheadLog();
    return connection;
}

int prepareFormat(sqlite::Connection& connection, Store::Access access) {
    const int found = formatVersionOf(connection);
    if (access == Store::Access::Read || found == ledgerFormatVersion)
        return found;
    for (const char* migration : std::span(migrations).subspan(found))
        connection.execute(migration);
    connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", applicationId,
                                   ledgerFormatVersion)
                           .c_str());
    return ledgerFormatVersion;
}

} // namespace stillgreen
