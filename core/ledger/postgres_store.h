#pragma once

#include "core/ledger/store.h"
#include "core/postgres/connection.h"

namespace stillgreen {

/// Runs `work` on the rows of a ledger, and sends all that it wrote. `connection` must be in a
/// transaction, with the ledger's schema as its search path, and for writing must hold the lock.
void usePostgresStore(postgres::Connection& connection, std::int64_t formatVersion,
                      const std::function<void(Store&)>& work);

} // namespace stillgreen
