#pragma once

#include "core/reconcile/fleet.h"
#include "snapshots/diagnostic/scenario.h"

/// How an export's history travels inside keys that the snapshot format has. The dashboard's record gets one
/// more source, which has the hash of the history, and claims that cite it, whose texts are the history's
/// lines. Other readers take those for ordinary claims.
namespace stillgreen {

/// The source that stands for the history `lines`.
[[nodiscard]] Citation historySource(std::string_view lines, Instant asOf);

/// Calls `visit` with the claims that hold `lines`. Each is within the limit on a text value.
void forEachHistoryClaim(std::string_view lines, const std::function<void(const Claim&)>& visit);

/// Takes the history out of the dashboard's record, and returns the fleet that it describes. Empty if the
/// record has none. Fails unless the history matches its hash, and gives the same answer as `ofScenario`,
/// which is the fleet that the scenario describes.
[[nodiscard]] Result<std::optional<Fleet>> takeHistory(Record& dashboard, const Scenario& scenario,
                                                       const Fleet& ofScenario);

} // namespace stillgreen
