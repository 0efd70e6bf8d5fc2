#pragma once

#include "core/ledger/sqlite.h"
#include "core/ledger/store.h"

namespace stillgreen {

/// `PRAGMA user_version` of the ledgers that this release writes. docs/ledger.md gives the format.
inline constexpr int ledgerFormatVersion = 1;

/// Opens a ledger file, and for writing creates it if need be. A newer ledger, or somebody else's
/// database, is refused untouched. Throws a Refusal.
[[nodiscard]] std::unique_ptr<sqlite::Connection> openLedgerFile(const std::string& path,
                                                                 Store::Access access, Duration patience);

} // namespace stillgreen
