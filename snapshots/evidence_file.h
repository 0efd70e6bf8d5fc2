#pragma once

#include "core/base/files.h"
#include "snapshots/diagnostic/snapshot.h"

#include <variant>

namespace stillgreen {

struct ReadOptions {
    std::optional<Zone> zone; ///< For times written with no offset; without it they are refused.
    Instant now;              ///< Dates what is undated, and bounds what may claim to have happened.

    const Zone* assumedZone() const { return zone ? &*zone : nullptr; }
};

/// What a file turned out to hold.
using FileContent = std::variant<Snapshot, RecordSet>;

/// Tells the format from the content, and reads it. A snapshot comes back verified.
[[nodiscard]] Result<FileContent> readEvidence(Input input, const ReadOptions& options);

/// The same for a file that has to be a snapshot.
[[nodiscard]] Result<Snapshot> readSnapshotFile(Input input, const ReadOptions& options);

} // namespace stillgreen
