#pragma once

#include "core/base/files.h"
#include "snapshots/diagnostic/stored_assessment.h"

namespace stillgreen {

/// What a snapshot's file holds. Its records need not all be in memory at once.
struct SnapshotContents {
    using Records = std::function<void(const std::function<void(const Record&)>& visit)>;
    using Receipts = std::function<void(const std::function<void(const Scenario::Receipt&)>& visit)>;

    const Scenario& scenario; ///< Its `receipts` are not read.
    Receipts receipts;
    /// Its `evidenceQuality` is not read, since that follows from the records.
    const StoredAssessment& assessment;
    Records asCited;  ///< The dashboard's record, then the receipts' records in the scenario's order.
    Records asListed; ///< The same records, in the order in which they are written.
    /// If not empty, these lines go into the first listed record, which has their `historySource`.
    std::string_view history;
};

/// Writes a snapshot as JSON. In both overloads, a Refusal thrown by the sink passes through.
void writeSnapshot(const SnapshotContents& contents, const Sink& sink);
/// Writes `snapshot` with its answer at `asOf`, which must not precede its dashboard. Only the records that
/// the scenario cites are written, and no history.
void writeSnapshot(const Snapshot& snapshot, Instant asOf, const Sink& sink);

[[nodiscard]] std::string snapshotText(const Snapshot& snapshot, Instant asOf);

} // namespace stillgreen
