#pragma once

#include "evals/harness/database.h"
#include "tests/support/sandbox.h"

namespace stillgreen {

/// After every generated event.
inline Instant later() {
    return at("2026-08-01T00:00Z");
}

inline std::string dumpOf(const Ledger& ledger) {
    std::string lines;
    orRefuse(ledger.dump([&](std::string_view line) { lines.append(line) += '\n'; }));
    return lines;
}

/// A fixture for tests that run on each engine. Its parameter is "SQLite" or "PostgreSQL".
struct OnEachEngine : testing::TestWithParam<std::string> {
    Sandbox box;
    std::optional<harness::Database> database;
    Ledger ledger = fresh();

    /// One that does not exist yet.
    Ledger fresh() {
        if (GetParam() == "SQLite") {
            box.shell("rm -rf data");
            return Ledger(box.path("data/ledger.db"));
        }
        if (!database)
            database.emplace();
        Ledger made(database->url());
        made.engine().keepConnections(false);
        database->execute("DROP SCHEMA IF EXISTS stillgreen CASCADE");
        made.engine().keepConnections(true);
        return made;
    }
};

} // namespace stillgreen
