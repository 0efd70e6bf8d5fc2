#pragma once

#include "core/reconcile/fleet.h"

/// Cuts one lane's evidence down to what is needed to judge it over a span of time, so that an export can
/// carry it. An excerpt stands alone: what other lanes mean for its verdicts is in it as findings and polls,
/// and not as their events.
namespace stillgreen {

/// An InputFinding, with the times that identify the run that it is about.
struct RunInput {
    Instant anchor;
    std::optional<Instant> scheduledAt;
    InputFinding finding;
};

/// All that a polled lane's verdict needs to know of its source, from `at` until the next SourceState.
struct SourceState {
    Instant at;
    Instant lastPolledAt; ///< When the source's last good poll began.
    Instant healthyUntil; ///< Equals `at` if the source was not healthy.
};

struct LaneExcerpt {
    std::string id;
    LaneEvents events; ///< Its `outages` are not set.
    std::vector<Outage> outages;
    std::vector<RunInput> inputs;
    Lane::Sources sources;
};

/// What an excerpt has to be enough for.
struct ExcerptTerms {
    Instant from;
    Instant to;
    /// If this is before `from`, the receipts that supersede a dashboard of this time can be counted.
    Instant countedSince = never;
    bool comparesRuns = true; ///< If false, an unusual run cannot be told.
};

/// The evidence that gives `lane` its verdicts, cautions and incidents from `from` to `to`, both included. It
/// has nothing that happened after `to`.
[[nodiscard]] LaneExcerpt excerptOf(const Lane& lane, const ExcerptTerms& terms);

[[nodiscard]] LanePointer laneFromExcerpt(LaneExcerpt excerpt);

/// The states of the lane of a source from `from` to `to`. Empty if it had no good poll by then.
[[nodiscard]] std::vector<SourceState> statesOfSource(const Lane& source, Instant from, Instant to);

/// A lane that gives polled lanes the same verdicts as the source with these states. `states` is not empty.
[[nodiscard]] LanePointer standInForSource(const std::string& id, std::span<const SourceState> states);

} // namespace stillgreen
