#pragma once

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

/// It refers to `ledger`.
[[nodiscard]] importers::KnownLanes knownLanesOf(const Ledger& ledger);

/// For `ReadOptions::hasLane`.
[[nodiscard]] std::function<bool(const std::string&)> laneLookupIn(const Ledger& ledger);

[[nodiscard]] Report report(const Imported& imported);

/// A sample of events in memory, for trying changes on.
struct SampleLedger {
    Ledger ledger;
    Instant now; ///< Where its story has got to.
};

/// Empty for a sample that is a snapshot.
[[nodiscard]] Result<std::optional<SampleLedger>> ledgerOfSample(std::string_view name);

} // namespace stillgreen
