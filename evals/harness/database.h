#pragma once

#include "evals/harness/places.h"
#include "evals/harness/process.h"

#include <optional>

namespace stillgreen::harness {

/// Debian's PostgreSQL in a temporary folder, on loopback. Under root it runs as `nobody`.
class Database {
public:
    /// Unless `durable`, it never syncs: that survives its own crash, though not the machine's.
    explicit Database(bool durable = false);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database() { crash(); }

    int port() const { return port_; }
    /// The role `postgres` needs no password. Any other does.
    std::string url(std::string_view database = "postgres", std::string_view user = "postgres") const;
    /// Returns the first column of the last row.
    std::string execute(const std::string& sql, std::string_view database = "postgres") const;
    /// The URL of a new, empty database.
    std::string fresh();

    /// Stops it at once, with no checkpoint.
    void crash();
    void start();

private:
    Launch launch(const std::string& program, std::vector<std::string> arguments) const;

    Scratch folder_;
    bool durable_;
    int port_;
    int databases_ = 0;
    std::optional<Process> server_;
};

} // namespace stillgreen::harness
