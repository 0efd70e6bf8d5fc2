#pragma once

#include "core/ledger/sqlite.h"
#include "core/ledger/store.h"

namespace stillgreen {

/// The rows of a ledger of that format version, while `connection` is in a transaction.
[[nodiscard]] std::unique_ptr<Store> sqliteStore(sqlite::Connection& connection, int formatVersion);

} // namespace stillgreen
