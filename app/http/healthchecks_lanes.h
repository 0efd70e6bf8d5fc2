#pragma once

#include "core/ledger/ledger.h"

/// Healthchecks keeps one state for a check, which the newest ping replaces, while a ledger keeps every run.
/// These events make a lane from Healthchecks answer as its check would.
namespace stillgreen::web {

/// The tag that stands for a check's `manual_resume`. No ping ends a pause of a lane that has it.
inline constexpr std::string_view manualResumeTag = "manual-resume";

/// Whether `text` is a slug in Healthchecks, and can be a lane's id.
[[nodiscard]] bool isSlug(std::string_view text);

/// The declaration of a lane that `?create=1` makes, with the defaults of a new check.
[[nodiscard]] Declaration declarationOfNewCheck(const std::string& lane, Instant now);

/// The extra events to store with `ping`, which is a start or an end. On a lane that is not from
/// Healthchecks, they only end a pause that the management API began.
[[nodiscard]] Result<std::vector<Event>> consequencesOfPing(const Run& ping, const Lane& lane,
                                                            const Ledger& ledger);

} // namespace stillgreen::web
