#pragma once

#include "core/json/reader.h"
#include "core/reconcile/lane.h"

/// Turns what Healthchecks knows of a check's past into runs. Each function throws a Refusal on bad JSON.
namespace stillgreen::sources {

/// Returns the results and the open starts in a check's list of pings, which has the newest first.
[[nodiscard]] std::vector<Run> runsOfPings(const json::Value& pings, const std::string& lane);

/// Whether the check's status is `down`, or a word that we do not know.
[[nodiscard]] bool checkIsDown(const json::Value& check);

/// Returns a made-up run that gives the lane the check's status, if `runs` and `settings` alone would not.
/// Healthchecks keeps only its last pings, and judges overlapping runs in its own way.
[[nodiscard]] std::optional<Run> runForStatus(const json::Value& check, const std::string& lane,
                                              const LaneSettings& settings, std::span<const Run> runs,
                                              Instant now);

/// Fits `runs` to what an earlier import left on the lane: it drops those that are there, and lets an end
/// close the start that was open then.
void fitToEarlierImport(std::vector<Run>& runs, const Lane& known);

} // namespace stillgreen::sources
