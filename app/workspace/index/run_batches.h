#pragma once

#include "core/ledger/ledger.h"

namespace stillgreen {

/// A part of a ledger that is small enough to read at once: what happened in `lanes` from `from`, and before
/// `until`. Unless `until` is `never`, there is one lane, and it has a result that ended then.
struct RunBatch {
    std::vector<std::string> lanes; ///< Current and former ids.
    Instant from;
    Instant until = never;
};

/// Splits the runs of `lanes` that ended from `from` on into batches of about `mostRuns` at most. Small lanes
/// share a batch, and a large one is split by time, in order. Only the ledger's index of runs is read.
[[nodiscard]] Result<std::vector<RunBatch>>
batchesOfRuns(const Ledger& ledger, std::span<const std::string> lanes, Instant from, std::size_t mostRuns);

} // namespace stillgreen
