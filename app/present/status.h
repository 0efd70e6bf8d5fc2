#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/follower.h"
#include "core/reconcile/assessment.h"
#include "core/reconcile/history.h"

namespace stillgreen {

/// Whether the lane is paused, and would be in trouble without the pause or has a bad last result.
[[nodiscard]] bool isPausedInTrouble(const LaneVerdict& verdict, Instant asOf);

struct StatusQuery {
    std::optional<Instant> asOf;
    Instant now;
    std::vector<std::string> lanes; ///< The ids of the lanes to judge. Empty means all.
    Zone zone;                      ///< The time zone in which times are shown.
};

/// An assessment, ready to be put into words.
struct Status {
    Assessment assessment;
    Times times;
    std::string source;
    Instant now;
    std::optional<Instant> takenAt; ///< When the snapshot was taken. Empty for any other source.
    /// Only for a snapshot: the false-green spans from its dashboard's time to the instant judged.
    std::vector<FalseGreen> falseGreen;
    std::shared_ptr<const std::vector<Reading>> readings; ///< How each source file was read. May be null.
    /// In a replay, the earliest instant with enough evidence. Verdicts before it must not be shown.
    Instant knownFrom = distantPast;

    bool isKnown() const { return assessment.asOf >= knownFrom; }

    /// The lanes with trouble first, and otherwise in their own order.
    std::vector<const LaneVerdict*> troubleFirst() const;
};

[[nodiscard]] Result<Status> statusOf(const Workspace& workspace, const StatusQuery& query);

/// Like `statusOf(workspace, query)`, but a query about all of a ledger's lanes at the present is answered
/// from the follower's live view. With `mostInTrouble`, that answer may list only so many lanes.
[[nodiscard]] Result<Status> statusOf(Follower& follower, const StatusQuery& query,
                                      std::optional<std::size_t> mostInTrouble = {});

/// Wraps an assessment that was already made of `workspace`. The result has no `falseGreen`.
[[nodiscard]] Status statusOf(const Workspace& workspace, Assessment assessment, Instant now,
                              const Zone& zone);

/// Which lanes a report shows, and how.
struct StatusView {
    bool problemsOnly = false;
    /// Lays the report out for a terminal: many healthy lanes fold into a count, relative times are added,
    /// and a lane is indented under the troubled lane that it depends on.
    bool onTerminal = false;
};

[[nodiscard]] Report report(const Status& status, StatusView view = {});

inline constexpr std::size_t lanesInSummary = 8;

/// A summary with the standing, the counts and the worst lanes. It takes about a thousand bytes, however many
/// lanes there are.
[[nodiscard]] Json summaryJson(const Status& status);

/// The status as metrics in Prometheus's text format. docs/servers.md lists them.
[[nodiscard]] std::string metricsOf(const Status& status);

} // namespace stillgreen
