#pragma once

#include "app/operation/operation.h"
#include "app/runner/briefing.h"

namespace stillgreen {

/// Stores the reports of a wrapper that has a token in place of a ping key. A job's run is no change by a
/// person, so it is stored with no `by`. The reply's JSON has `hints`, and the keys of the briefing.
struct ReportRuns {
    std::vector<std::string> runs;                     ///< Each is an event's line.
    Briefing::Scope wanted = Briefing::Scope::Nothing; ///< The briefing for the first run.

    static Operation operation();
};

/// The hints for the job's owner in a server's confirmation. Empty if it has none.
[[nodiscard]] std::vector<std::string> hintsIn(std::string_view confirmation);

} // namespace stillgreen
