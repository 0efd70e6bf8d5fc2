#pragma once

#include "core/reconcile/lane.h"
#include "snapshots/importers/imported_file.h"

#include <span>

/// How far a set of files has looked at each lane. Absence from a listing is not health, and a job is
/// not blamed for what a listing left out.
namespace stillgreen::importers {

/// One file's word on a lane.
struct Mention {
    FoundJob* job;
    ImportedFile* file;
};

/// Lets the pages of a list complete each other across files, and marks what is still cut.
void joinPages(std::span<ImportedFile> files);

struct Coverage {
    std::vector<Mark> seen;
    /// If it has no run though its system's history was given: when it is known to have been owed one.
    Instant owedFrom = never;
    /// If it is new to the ledger: when its scheduler says that it will first run.
    std::optional<Instant> firstDueAt;
    Gaps scheduleGaps;
};

/// What a later import needs to know of a list of runs.
[[nodiscard]] ListingRead listingOf(const ImportedFile& history);

/// `known` is the lane in the ledger, or null. `earlier` are the lists of runs that were imported just
/// before. With no `mentions`, it is a known lane that the files do not name.
[[nodiscard]] Coverage coverageOf(const std::string& lane, std::span<const Mention> mentions,
                                  std::span<const ImportedFile> files, const Lane* known,
                                  std::span<const ListingRead> earlier);

} // namespace stillgreen::importers
