#pragma once

#include "core/ledger/sqlite.h"
#include "core/ledger/store.h"

namespace stillgreen {

/// Opens a ledger file, and for writing creates it if need be. A newer ledger, or somebody else's
/// database, is refused untouched. Throws a Refusal.
[[nodiscard]] std::unique_ptr<sqlite::Connection> openLedgerFile(const std::string& path,
                                                                 Store::Access access, Duration timeout);

/// At the start of a transaction: returns the ledger's format version, which a write first brings up
/// to date. Throws a Refusal.
[[nodiscard]] int prepareFormat(sqlite::Connection& connection, Store::Access access);

} // namespace stillgreen
