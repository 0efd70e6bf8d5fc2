#pragma once

#include "core/ledger/store.h"

namespace stillgreen {

/// `patience` is how long to wait for other processes. Only writing creates the file.
[[nodiscard]] Result<std::unique_ptr<Store>> openSqliteStore(const std::string& path, Store::Access access,
                                                             Duration patience);

} // namespace stillgreen
