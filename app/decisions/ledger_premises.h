#pragma once

#include "app/present/times.h"
#include "app/workspace/workspace.h"
#include "core/decisions/entry_state.h"
#include "core/decisions/finding.h"
#include "core/decisions/premise.h"

namespace stillgreen {

// Lanes and records as premises, and the references that name any premise.

/// Stands for what a record says. Renewing its validity or its sources leaves this as it is.
[[nodiscard]] std::string versionOf(const Record& record);

/// A fleet with those of `ids` that exist, and perhaps others.
[[nodiscard]] Result<std::shared_ptr<const Fleet>>
lanesAt(const Workspace& workspace, std::vector<std::string> ids, Instant from, Instant to);

struct CheckOptions;

/// A check of an earlier instant leaves out the versions of a record that were ingested since.
[[nodiscard]] Result<std::map<Premise, Finding>>
ledgerFindings(const Workspace& workspace, std::span<const Premise> lanes, std::span<const Premise> records,
               const Times& times, const CheckOptions& options);

/// The premise that a reference such as `lane:backup`, a bare name or the prefix of an id stands for,
/// in its present version. One that nothing answers to comes back as it is, and will be found missing.
/// One that several things answer to is refused. `entryState` must hold the candidates.
[[nodiscard]] Result<Premise> resolve(const std::string& reference, const EntryState& entryState,
                                      const Workspace& workspace, Instant now);

/// The same among the facts, decisions and observations alone.
[[nodiscard]] Result<Premise> resolveEntry(const std::string& reference, const EntryState& entryState);

/// Text that names nothing could be anything, so it is redacted.
[[nodiscard]] std::string storableReference(const Premise& premise);

} // namespace stillgreen
