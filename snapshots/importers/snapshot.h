#pragma once

#include "snapshots/diagnostic/snapshot.h"
#include "snapshots/importers/imported_file.h"

namespace stillgreen::importers {

/// A snapshot as events, for a ledger or to be judged with other files.
void addSnapshot(const Snapshot& verified, ImportedFile& imported);

} // namespace stillgreen::importers
