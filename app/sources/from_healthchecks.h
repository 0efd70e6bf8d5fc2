#pragma once

#include "core/ledger/ledger.h"
#include "snapshots/importers/imported_file.h"

namespace stillgreen::sources {

/// Imports the checks of one Healthchecks project as ordinary lanes, with their recent pings. The result's
/// notes say what could not be imported. An existing lane keeps its settings, and gains only the ping rules
/// that were never set on it.
[[nodiscard]] Result<ImportedFile> fromHealthchecks(const std::string& url, const Ledger& ledger,
                                                    const ReadOptions& options);

} // namespace stillgreen::sources
