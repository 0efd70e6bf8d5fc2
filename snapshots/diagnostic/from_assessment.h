#pragma once

#include "core/reconcile/assessment.h"
#include "snapshots/diagnostic/snapshot.h"

namespace stillgreen {

/// A snapshot whose lane states and naive and governed verdicts are those of `assessment`. The
/// format's rule is simpler than that for recurring lanes, so each lane's one due time, the
/// receipts included and their validity are chosen to make the two agree.
[[nodiscard]] Result<Snapshot> snapshotOf(const Assessment& assessment);

} // namespace stillgreen
