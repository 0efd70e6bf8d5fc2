#pragma once

#include "core/ledger/ledger.h"

/// Healthchecks keeps one state for a check, which the newest ping replaces, while a ledger keeps every run.
/// These events make a lane from Healthchecks answer as its check would.
namespace stillgreen::web {

/// The declaration of a lane that `?create=1` makes, with the defaults of a new check.
[[nodiscard]] Declaration declarationOfNewCheck(const std::string& lane, Instant now);

/// The extra events to store with `ping`, which is a start or an end, on a lane from Healthchecks.
[[nodiscard]] Result<std::vector<Event>> consequencesOfPing(const Run& ping, const Lane& lane,
                                                            const Ledger& ledger);

} // namespace stillgreen::web
