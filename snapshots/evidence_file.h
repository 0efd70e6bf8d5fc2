#pragma once

#include "core/base/files.h"
#include "snapshots/diagnostic/snapshot.h"
#include "snapshots/read_options.h"

#include <variant>

namespace stillgreen {

/// What a file turned out to hold.
using FileContent = std::variant<Snapshot, RecordSet, std::vector<Event>>;

/// Tells the format from the content, and reads it. A snapshot comes back verified.
[[nodiscard]] Result<FileContent> readEvidence(Input input, const ReadOptions& options);

/// The same for a file that has to be a snapshot.
[[nodiscard]] Result<Snapshot> readSnapshotFile(Input input, const ReadOptions& options);

} // namespace stillgreen
