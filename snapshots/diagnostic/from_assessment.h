#pragma once

#include "core/base/files.h"
#include "core/reconcile/assessment.h"

namespace stillgreen {

/// Writes a snapshot whose lane states, and naive and governed verdicts, are those of `assessment`. The
/// format's rule is simpler than the one for recurring lanes, so each lane's due time, its receipts and their
/// validity are chosen to make the two rules agree. Nothing is written unless the whole snapshot verifies,
/// and only a few of its records are in memory at a time. It carries `history`, from an ExcerptWriter, unless
/// that is empty.
[[nodiscard]] Result<void> writeSnapshotOf(const Assessment& assessment, std::string_view history,
                                           const Sink& sink);

} // namespace stillgreen
