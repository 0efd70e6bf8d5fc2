#pragma once

#include "app/present/report.h"
#include "core/ledger/ledger.h"

namespace stillgreen {

[[nodiscard]] Report report(const Ledger::Pruned& pruned, bool dryRun);
[[nodiscard]] Report report(const Ledger::Health& health, const Ledger& ledger);

} // namespace stillgreen
