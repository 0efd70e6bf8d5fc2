#pragma once

#include "snapshots/diagnostic/snapshot.h"

namespace stillgreen {

/// The snapshot as a file that answers for `asOf`, which must not precede its dashboard. It holds
/// only the records that the scenario cites, in their order.
[[nodiscard]] std::string snapshotText(const Snapshot& snapshot, Instant asOf);

} // namespace stillgreen
