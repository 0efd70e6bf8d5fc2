#pragma once

#include "app/workspace/exporting.h"
#include "snapshots/diagnostic/excerpt_lines.h"

namespace stillgreen {

struct ExportedHistory {
    WrittenExcerpt written;
    std::vector<std::string> notes; ///< What it lacks of what was asked for, in words.
};

/// The history of the query's lanes from `from`, or from the workspace's horizon if that is later. It has no
/// event of any other lane. Empty if it would be too large. A ledger is read some lanes at a time, so that
/// their runs are never all in memory.
[[nodiscard]] Result<std::optional<ExportedHistory>> exportedHistory(const Workspace& workspace,
                                                                     const ExportQuery& query, Instant from);

} // namespace stillgreen
