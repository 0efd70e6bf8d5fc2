#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/entry_state.h"

namespace stillgreen {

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
