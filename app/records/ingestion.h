#pragma once

#include "app/present/report.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

struct IngestionRequest {
    enum class Mode {
        Store,
        DryRun, ///< Stores nothing, and needs no ledger.
        Check,  ///< Stores nothing.
    };

    std::string folder;
    std::string collection; ///< Only its records can be retired. By default, the folder's real path.
    Mode mode = Mode::Store;
};

/// A folder's records, and how the ledger differed from them.
struct Ingestion {
    RecordSet set;
    bool stored = false;
    std::vector<std::string> added;
    std::vector<std::string> updated;
    std::vector<std::string> retired;

    bool drifted() const { return !added.empty() || !updated.empty() || !retired.empty(); }
};

/// Brings the ledger's records in line with a folder of Markdown. If any document is at fault, the
/// problem lists every fault, and nothing is stored.
[[nodiscard]] Result<Ingestion> ingest(const Ledger& ledger, const IngestionRequest& request,
                                       const ReadOptions& options);

/// What would bring the ledger up to date with the page of a configured handbook that `reference` names.
/// Empty if it names none. Nothing is stored.
[[nodiscard]] Result<std::optional<RecordVersion>>
versionOfHandbookPage(const Ledger& ledger, const std::string& reference, Instant now);

[[nodiscard]] Report report(const Ingestion& ingestion);

} // namespace stillgreen
