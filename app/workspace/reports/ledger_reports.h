#pragma once

#include "app/workspace/recording.h"
#include "app/workspace/reports/report.h"

namespace stillgreen {

[[nodiscard]] Report report(const StoredEvent& recorded);

[[nodiscard]] Report report(const Ledger::Pruned& pruned, bool dryRun);
[[nodiscard]] Report report(const Ledger::Health& health, const Ledger& ledger);

} // namespace stillgreen
