#pragma once

#include "core/base/files.h"
#include "core/reconcile/assessment.h"

namespace stillgreen {

/// Writes a snapshot whose lane states and naive and governed verdicts are those of `assessment`. The
/// format's rule is simpler than that for recurring lanes, so each lane's one due time, the
/// receipts included and their validity are chosen to make the two agree.
/// Nothing is written unless all of it verifies, and only a few of its records are in memory at a time.
[[nodiscard]] Result<void> writeSnapshotOf(const Assessment& assessment, const Sink& sink);

} // namespace stillgreen
