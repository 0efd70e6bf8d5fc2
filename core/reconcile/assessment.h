#pragma once

#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"

#include <memory>

/// The verdict on a whole fleet: each lane is judged, and the results are summed up and compared with what a
/// dashboard claims.
namespace stillgreen {

/// The overall verdict. Unlike `Verdict`, it tells "nothing is known to be wrong" from "healthy".
enum class Standing {
    Unverified, ///< No lane is due, or a gap in the evidence could hide a failure.
    Attention,
    Healthy,
};

constexpr auto namesOf(Standing /*tag*/) {
    return nameList("unverified", "attention", "healthy");
}

/// The count of runs newer than a dashboard stops here, so that an old dashboard costs no more than a fresh
/// one.
inline constexpr std::size_t maxNewerReceiptsCounted = 100;

/// The totals over all lanes, and the verdicts that follow from them. Its size is fixed.
struct AssessmentSummary {
    std::array<std::size_t, allNames<LaneState>.size()> lanesByState{};
    std::size_t redLastResults = 0; ///< Lanes whose last result was not a success.
    std::size_t paused = 0;
    std::size_t pausedAfterFailure = 0; ///< Paused lanes whose last result was not a success.
    std::size_t barringGreen = 0;       ///< Lanes with a gap that could hide a failure.
    bool hasIncompleteInput = false;
    std::size_t healthyByAgent = 0; ///< Healthy lanes whose only evidence is an AI agent's report.
    std::size_t jobs = 0;           ///< Lanes other than those of sources and channels.
    std::size_t healthyJobs = 0;
    Verdict naive = Verdict::Attention;
    Standing standing = Standing::Unverified;

    /// When the passing of time, with no new event, would next change a lane's state.
    Instant holdsUntil = never;

    /// The standing in the snapshot format's terms. That format has no `unverified`, which becomes `healthy`.
    Verdict governed() const {
        return standing == Standing::Attention ? Verdict::Attention : Verdict::Healthy;
    }
    bool isFalseGreen() const { return naive == Verdict::Healthy && governed() == Verdict::Attention; }

    std::size_t count(LaneState state) const { return lanesByState.at(static_cast<std::size_t>(state)); }
    std::size_t troubleCount() const { return count(LaneState::Attention) + count(LaneState::Missing); }
    bool hasDoubts() const { return barringGreen > 0 || hasIncompleteInput; }
    /// The lanes that have a result to judge by. A source or a channel that works says nothing of the jobs,
    /// so it counts only if a job is due too, or if there is no job.
    std::size_t dueCount() const {
        const bool isNoJobDue = jobs > 0 && healthyJobs + troubleCount() == 0;
        return isNoJobDue ? 0 : troubleCount() + count(LaneState::Healthy);
    }

    /// Adds the lane `id` to the totals if `step` is 1, or removes it if `step` is -1.
    void tally(std::string_view id, const LaneVerdict& verdict, bool lastResultIsRed, int step);
    /// Sets `naive` and `standing`, once all lanes are tallied. `dashboard` gives the naive answer, and may
    /// be null. Reads the incomplete inputs of `fleet`, but not its lanes.
    void conclude(const Fleet& fleet, Instant instant, const Dashboard* dashboard);
};

/// The naive, recency-only and governed answers at one instant, with the verdict on each lane. It keeps its
/// fleet alive, and may be copied to any thread.
struct Assessment : AssessmentSummary {
    std::shared_ptr<const Fleet> fleet;
    Instant asOf;
    std::vector<LaneVerdict> lanes; ///< The lanes that exist at `asOf`, in the fleet's order.

    /// The dashboard that gives the naive answer. If null, that answer comes from each lane's last result.
    const Dashboard* dashboard = nullptr;
    std::size_t newerReceipts = 0;   ///< Runs that ended after the dashboard was observed.
    std::vector<const Lane*> absent; ///< The lanes that are retired, or have not yet begun.

    Verdict recencyOnly() const { return dashboardIsStale() ? Verdict::Attention : naive; }
    bool dashboardIsStale() const;
    /// How many runs of `lanes` and `absent` ended after that observation, up to `maxNewerReceiptsCounted`.
    std::size_t receiptsNewerThan(const Dashboard& observed) const;

    /// The verdict on the lane `id`, or null if no such lane exists at `asOf`.
    const LaneVerdict* lane(std::string_view id) const;
};

/// Whether a dashboard has expired, or a run has ended since it was observed.
[[nodiscard]] bool isStale(const Dashboard& dashboard, std::size_t newerReceipts, Instant asOf);

/// Judges the lanes named in `only`, or all lanes if it is empty.
[[nodiscard]] Assessment assess(std::shared_ptr<const Fleet> fleet, Instant asOf,
                                std::span<const std::string> only = {});

/// What a list of last results shows for a lane: green unless its last finished run, however old,
/// did not succeed.
[[nodiscard]] bool lastResultLooksGreen(const Lane& lane, Instant asOf);

} // namespace stillgreen
