#pragma once

#include "app/present/status.h"
#include "app/present/tone.h"

namespace stillgreen {

/// The sentences that describe a Status. The terminal, Markdown and the window all show these same words.
struct Answers {
    std::string naiveSource; ///< Where the naive answer comes from: `what the dashboard says`.
    std::string naiveFlag;   ///< `out of date` or `invalid` if the dashboard is stale, else empty.
    std::vector<std::string> naiveDetail;

    std::string recency;

    Standing standing = Standing::Unverified;
    std::string governed; ///< `2 of 3 due lanes need attention`
    std::string governedDetail;
    std::string holds;
    std::size_t pausedInTrouble = 0;
    std::string tally; ///< `1 hung · 2 failed · 3 paused, 1 of them in trouble · 14 healthy`

    std::string whyNaive;
    std::vector<std::string> whyLanes; ///< One sentence per lane in trouble. A table of lanes shows the same.
    std::vector<std::string> whyUncounted;

    /// The tone of the standing, lowered from good to warning if a lane was paused while in trouble.
    Tone tone() const {
        return standing == Standing::Healthy && pausedInTrouble > 0 ? Tone::Warning : toneOf(standing);
    }
    /// `whyNaive`, `whyLanes` and `whyUncounted` as one list.
    std::vector<std::string> why() const;
};

/// Puts `status` into words. Set `evidenceLost` if its ledger or files can no longer be read: the answer is
/// then "Cannot be verified".
[[nodiscard]] Answers answersFor(const Status& status, bool evidenceLost = false);

/// `2 of 3 due lanes need attention`
[[nodiscard]] std::string headlineOf(const AssessmentSummary& summary);

/// `healthy`, `attention`, or `cannot be verified` when no lane is due.
[[nodiscard]] std::string_view standingInWords(Standing standing);

/// The name and the detail (`said healthy at 07:30`) for the dashboard's row in a list of lanes.
[[nodiscard]] std::string dashboardName(const Assessment& assessment);
[[nodiscard]] std::string dashboardDetail(const Status& status);

/// `Recomputed from 4 records; matches the stored answer`. Empty unless the workspace is a snapshot.
[[nodiscard]] std::string verificationInWords(const Workspace& workspace);

/// The total length and number of the false-green spans up to `until`: `1 h 2 min in 2 spans`.
[[nodiscard]] std::string falseGreenTotal(std::span<const FalseGreen> spans, Instant until, Instant horizon);

} // namespace stillgreen
