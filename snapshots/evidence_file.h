#pragma once

#include "core/base/text_stream.h"
#include "snapshots/diagnostic/snapshot.h"
#include "snapshots/importers/imported_file.h"

#include <string_view>
#include <variant>
#include <vector>

namespace stillgreen {

/// What a file turned out to hold.
using FileContent = std::variant<Snapshot, RecordSet, ImportedFile>;

/// Tells the format from the content, unless the options name it, and reads it. A snapshot comes
/// back verified.
[[nodiscard]] Result<FileContent> readEvidence(TextStream stream, const ReadOptions& options);

/// The same for a file that is to be imported, or judged with others. Records are refused.
[[nodiscard]] Result<ImportedFile> readImportedFile(TextStream stream, const ReadOptions& options);

/// The same for a file that has to be a snapshot.
[[nodiscard]] Result<Snapshot> readSnapshotFile(TextStream stream, const ReadOptions& options);

/// The names that `--as` takes.
[[nodiscard]] std::vector<std::string_view> formatNames();

} // namespace stillgreen
