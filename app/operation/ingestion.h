#pragma once

#include "app/present/report.h"
#include "app/workspace/workspace.h"

namespace stillgreen {

struct IngestionRequest {
    enum class Mode {
        Store,
        DryRun, ///< Stores nothing, and needs no ledger.
        Check,  ///< Stores nothing, and fails if there is no ledger to compare with.
    };

    std::string folder;
    /// The name under which the records are stored, by default the folder's real path. An ingestion retires
    /// only the records of its own collection.
    std::string collection;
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

/// The version to store so that the ledger has the current text of the handbook page that `reference` names.
/// Empty if `reference` names no page of a configured handbook. This function stores nothing.
[[nodiscard]] Result<std::optional<RecordVersion>>
versionOfHandbookPage(const Ledger& ledger, const std::string& reference, Instant now);

[[nodiscard]] Report report(const Ingestion& ingestion);

} // namespace stillgreen
