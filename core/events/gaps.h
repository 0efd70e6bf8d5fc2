#pragma once

#include "core/base/names.h"

#include <algorithm>
#include <vector>

namespace stillgreen {

/// Something that an import could not show about a lane. A gap is stored with the lane's declaration, `seen`
/// mark or doubt, and holds until the next of those, so that a ledger is never more certain than the imported
/// files were.
enum class Gap {
    JobsCut,          ///< The list of jobs was truncated.
    RunsCut,          ///< The list of runs was truncated.
    FailedUnit,       ///< A failed unit beside this one was left out, as it may be a daemon.
    NotReached,       ///< The history has no run of the lane, and does not reach back to a due time.
    Ambiguous,        ///< The runs in the history could belong to another lane.
    NoOutcome,        ///< The job starts, and nothing logs how it ends.
    UnknownZone,      ///< The runs do not fit the zone that was assumed.
    UnknownSchedule,  ///< The job has a schedule that we cannot evaluate.
    SwitchedOff,      ///< The scheduler disabled the job by itself.
    NewestRunsCut,    ///< The part of the list of runs that was cut off may hold the newest ones.
    SkippedInput,     ///< `--skip-bad` passed over a part of the input.
    Partial,          ///< The source said that its answer may be incomplete.
    Unreadable,       ///< The job's own definition, zone or runs could not be read.
    UnsearchedOutput, ///< The deciding run's output was cut before it was searched for a failure keyword.
    HiddenStatus,     ///< The job's crontab line can exit 0 although the job failed or did not run.
    HiddenInput,      ///< The lane needs one that a narrowed ledger hides from the reader who judges it.
};

constexpr auto namesOf(Gap /*tag*/) {
    return nameList("jobs_cut", "runs_cut", "failed_unit", "not_reached", "ambiguous", "no_outcome",
                    "unknown_zone", "unknown_schedule", "switched_off", "newest_runs_cut", "skipped_input",
                    "partial", "unreadable", "unsearched_output", "hidden_status", "hidden_input");
}

/// Whose failure a gap could hide. Any gap that could hide one keeps the standing from being healthy.
enum class Hides {
    OwnFailure,    ///< A failure of the lane that has the gap.
    OthersFailure, ///< A failure of a job that has no lane.
    Nothing,
};

constexpr Hides whatItHides(Gap gap) {
    switch (gap) {
    // Old runs decide nothing, and a job that is switched off is `missed` until it runs again.
    case Gap::RunsCut:
    case Gap::SwitchedOff: return Hides::Nothing;
    case Gap::JobsCut:
    case Gap::FailedUnit: return Hides::OthersFailure;
    default: return Hides::OwnFailure;
    }
}

/// A set of gaps, sorted and without duplicates.
using Gaps = std::vector<Gap>;

inline bool has(const Gaps& gaps, Gap gap) {
    return std::ranges::find(gaps, gap) != gaps.end();
}

inline void include(Gaps& gaps, const Gaps& more) {
    for (const Gap gap : more)
        if (!has(gaps, gap))
            gaps.insert(std::ranges::upper_bound(gaps, gap), gap);
}

} // namespace stillgreen
