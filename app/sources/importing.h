#pragma once

#include "app/operation/context.h"
#include "app/present/report.h"
#include "app/workspace/workspace.h"
#include "snapshots/importers/joining.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stillgreen {

struct Imported {
    std::size_t lanes = 0;
    std::size_t runs = 0;
    std::size_t events = 0;
    std::vector<Reading> readings;
    std::optional<Appended> appended; ///< Empty after a dry run.
};

/// Stores the events of all `files` in one transaction. A dry run checks them and stores nothing.
[[nodiscard]] Result<Imported> importRead(const Ledger& ledger, std::vector<ImportedFile> files,
                                          const ReadOptions& options, bool dryRun);

/// Gives the importers read access to the ledger's lanes. `ledger` must outlive the result.
[[nodiscard]] importers::KnownLanes knownLanesOf(const Ledger& ledger);

/// Returns a function for `ReadOptions::hasLane`, which throws a Refusal if the ledger cannot be read.
[[nodiscard]] std::function<bool(const std::string&)> laneLookupIn(const Ledger& ledger);

/// The request's options for reading, with its ledger or server as the place where crontab lines report.
[[nodiscard]] ReadOptions readingForImport(const Context& context);

[[nodiscard]] Report report(const Imported& imported);

/// A built-in sample loaded into an in-memory ledger, on which the user can try changes.
struct SampleLedger {
    Ledger ledger;
    Instant now; ///< The instant at which the sample is set.
};

/// Loads the named sample. Returns nothing if it is a snapshot, which has no ledger.
[[nodiscard]] Result<std::optional<SampleLedger>> ledgerOfSample(std::string_view name);

} // namespace stillgreen
