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
    Records asCited;  ///< The dashboard's, then the receipts' in the scenario's order.
    Records asListed; ///< The same ones, in the order in which they are to be written.
};

/// Each passes on the sink's Refusal.
void writeSnapshot(const SnapshotContents& contents, const Sink& sink);
/// It answers for `asOf`, which must not precede its dashboard, and holds only the records that the scenario
/// cites.
void writeSnapshot(const Snapshot& snapshot, Instant asOf, const Sink& sink);

[[nodiscard]] std::string snapshotText(const Snapshot& snapshot, Instant asOf);

} // namespace stillgreen
