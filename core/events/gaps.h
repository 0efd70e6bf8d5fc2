#pragma once

#include "core/base/names.h"

#include <algorithm>
#include <vector>

namespace stillgreen {

/// What an import could not show of a lane. It is stored with the lane's declaration or `seen` mark,
/// and holds until the next one, so that a ledger is no surer than the files were.
enum class Gap {
    JobsCut,         ///< The list of jobs said that it went on.
    RunsCut,         ///< The list of runs did.
    FailedUnit,      ///< A failed unit beside this one was left out, as it may be a daemon.
    NotReached,      ///< The history has no run of it, and does not reach back to a due time.
    Ambiguous,       ///< The history's runs could be another lane's.
    NoOutcome,       ///< It starts, and nothing logs how it ends.
    UnknownZone,     ///< Its runs do not fit the zone that was assumed.
    UnknownSchedule, ///< It has a schedule that cannot be followed.
    SwitchedOff,     ///< Its scheduler has stopped starting it, unasked.
};

constexpr auto namesOf(Gap /*tag*/) {
    return nameList("jobs_cut", "runs_cut", "failed_unit", "not_reached", "ambiguous", "no_outcome",
                    "unknown_zone", "unknown_schedule", "switched_off");
}

/// In order, and without repeats.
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
