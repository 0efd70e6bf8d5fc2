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
    for (const Migration& migration : std::span(migrations).subspan(found))
        connection.execute(migration.sqlite);
    connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", applicationId,
                                   ledgerFormatVersion)
                           .c_str());
    return ledgerFormatVersion;
}

} // namespace stillgreen
