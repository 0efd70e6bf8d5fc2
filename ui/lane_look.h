#pragma once

#include "ui/inbox.h"
#include "ui/theme/glyphs.h"

/// How a lane or a dashboard is shown. Its row, the inspector and its page all ask here, so that they agree.
namespace stillgreen::ui {

/// The lane's concern in the triage. In a replay there is none, and one is made from the verdict alone.
[[nodiscard]] Concern concernFor(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged);

/// A lane that is recovering, or paused while failing, looks like a warning.
[[nodiscard]] Glyph glyphOfLane(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged);

/// The lane's state as a sentence, for the top of a panel.
[[nodiscard]] Piece summaryOfLane(const LaneVerdict& verdict, Instant asOf, const Triaged& triaged);

/// What the triage adds to `laneDetail`: the broken upstream, why nobody was alerted, or an overnight
/// recovery.
[[nodiscard]] std::string remarksOnLane(const LaneVerdict& verdict, const Times& times,
                                        const Triaged& triaged);

struct FailingSince {
    Instant at = never;   ///< `never` if the lane is not failing.
    bool isBound = false; ///< The trouble may be older than `at`.

    /// `08:15`, `≤ 08:15`, or empty.
    std::string inWords(const Times& times) const;
};

[[nodiscard]] FailingSince failingSince(const LaneVerdict& verdict, const Timeline& timeline,
                                        const Status& status, const Triaged& triaged);

struct DashboardLook {
    const Dashboard* observation = nullptr; ///< The newest one, if it still counts.
    Piece state;
    std::string detail;
    std::optional<Instant> wrongSince; ///< Set while it shows green over trouble.
};

[[nodiscard]] DashboardLook lookOf(const DashboardHistory& dashboard, const Status& status);

} // namespace stillgreen::ui
