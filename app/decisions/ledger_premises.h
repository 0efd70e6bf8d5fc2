#pragma once

#include "app/present/times.h"
#include "app/workspace/workspace.h"
#include "core/decisions/entry_state.h"
#include "core/decisions/finding.h"
#include "core/decisions/premise.h"

namespace stillgreen {

// This file checks lanes and records as premises, and resolves the references that name any premise.

struct CheckOptions;

/// The finding for each of `lanes` and `records`. A check of an earlier instant ignores the versions of a
/// record that were ingested later.
[[nodiscard]] Result<std::map<Premise, Finding>>
ledgerFindings(const Workspace& workspace, std::span<const Premise> lanes, std::span<const Premise> records,
               const Times& times, const CheckOptions& options);

/// Resolves a reference, such as `lane:backup`, a bare name or the prefix of an id, to the current version of
/// its premise. A reference that matches nothing is returned as it is, and the check then finds it missing.
/// One that matches several premises fails. `entryState` must hold the candidates.
[[nodiscard]] Result<Premise> resolve(const std::string& reference, const EntryState& entryState,
                                      const Workspace& workspace, Instant now);

/// Like `resolve`, but looks only among facts, decisions and observations.
[[nodiscard]] Result<Premise> resolveEntry(const std::string& reference, const EntryState& entryState);

/// The premise's reference, safe to store. Text that names no premise could hold a secret, so it is redacted.
[[nodiscard]] std::string storableReference(const Premise& premise);

} // namespace stillgreen
