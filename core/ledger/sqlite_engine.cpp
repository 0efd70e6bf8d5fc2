#include "core/ledger/sqlite_engine.h"

#include "core/ledger/sqlite_file.h"
#include "core/ledger/sqlite_store.h"

#include <mutex>

#include <sys/stat.h>

namespace stillgreen {
namespace {

using Access = Store::Access;

Result<void> transactOn(sqlite::Connection& connection, Access access,
                        const std::function<void(Store&)>& work) {
    Result<void> result = catching([&] {
        connection.execute(access == Access::Write ? "BEGIN IMMEDIATE" : "BEGIN");
        work(*sqliteStore(connection, prepareFormat(connection, access)));
        if (access == Access::Write)
            connection.execute("COMMIT");
    });
    connection.rollBack();
    return result;
}

class FileEngine final : public Engine {
public:
    explicit FileEngine(std::string path) : path_(std::move(path)) {}

    Result<void> transact(Access access, Duration timeout, const std::function<void(Store&)>& work) override {
        const ino_t file = identity();
        std::unique_ptr<sqlite::Connection> connection = access == Access::Write ? takeIdle(file) : nullptr;
        if (!connection)
            connection = TRY(catching([&] { return openLedgerFile(path_, access, timeout); }));
        connection->setTimeout(timeout);
        TRY(transactOn(*connection, access, work));

        // One that was opened to read may take the file for unchanging, so it is not kept.
        const std::scoped_lock lock(mutex_);
        if (keep_ && access == Access::Write) {
            // A cache sized for an import would go on growing in a server.
            std::ignore = catching([&] { connection->execute("PRAGMA cache_size = -4096"); });
            idle_ = {file, std::move(connection)};
        }
        return {};
    }

    void keepConnections(bool keep) override {
        const std::scoped_lock lock(mutex_);
        keep_ = keep;
        idle_ = {};
    }

private:
    ino_t identity() const {
        struct stat status {};
        return ::stat(path_.c_str(), &status) == 0 ? status.st_ino : 0;
    }

    /// Not one whose file has been removed or replaced: what it wrote, nobody would read.
    std::unique_ptr<sqlite::Connection> takeIdle(ino_t file) {
        const std::scoped_lock lock(mutex_);
        auto [itsFile, connection] = std::exchange(idle_, {});
        return file != 0 && itsFile == file ? std::move(connection) : nullptr;
    }

    std::string path_;
    std::mutex mutex_;
    bool keep_ = false;
    std::pair<ino_t, std::unique_ptr<sqlite::Connection>> idle_;
};

class MemoryEngine final : public Engine {
public:
    MemoryEngine() {
        orRefuse(transactOn(connection_, Access::Write, [](Store&) {}));
    }

    Result<void> transact(Access access, Duration /*timeout*/,
                          const std::function<void(Store&)>& work) override {
        const std::scoped_lock lock(mutex_);
        return transactOn(connection_, access, work);
    }

    void keepConnections(bool /*keep*/) override {}

private:
    std::mutex mutex_;
    sqlite::Connection connection_{"", sqlite::Connection::Mode::Memory, {}};
};

} // namespace

std::shared_ptr<Engine> sqliteEngine(std::string path) {
    return std::make_shared<FileEngine>(std::move(path));
}

std::shared_ptr<Engine> memoryEngine() {
    return std::make_shared<MemoryEngine>();
}

} // namespace stillgreen
