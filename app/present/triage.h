#pragma once

#include "app/present/incident_list.h"

/// What somebody on call wants to know, in order: what is new since they last looked, what caused it, and
/// what the error says. The console, the web pages and the handover all show this one view.
namespace stillgreen {

/// A lane that needs a look. Each such lane is one Concern, so no two lists can disagree about it.
struct Concern {
    /// In the order in which they are shown.
    enum class Stage {
        Open,         ///< In trouble, with an incident that nobody has acknowledged.
        NotAlerted,   ///< In trouble, with no incident: it is below its `alertAfter` or `alertDelay`.
        Acknowledged, ///< In trouble, and somebody has taken it.
        Paused,       ///< Paused while in trouble.
        Recovering,   ///< Healthy again, but its incident waits for `recoverAfter` good runs.
    };

    const LaneVerdict* verdict = nullptr;
    const Incident* incident = nullptr; ///< The open incident, or null.
    Stage stage = Stage::Open;
    Instant since;      ///< When the trouble began. With no incident, when its present reason arose.
    bool isNew = false; ///< It began, or its reason changed, after the reader last looked.
    /// The lane in trouble, furthest upstream, that explains this one. Null if there is none.
    const LaneVerdict* upstream = nullptr;
    std::string error; ///< The line of error of the lane's own failed run, or empty.

    const Lane& lane() const { return *verdict->lane; }
};

/// Concerns that have one cause.
struct CommonCause {
    enum class Kind {
        Alone,     ///< One lane, with nothing in common with another.
        Upstream,  ///< The first lane is upstream of the others.
        SameError, ///< The lanes failed with the same error, or are downstream of one that did.
        Outage,    ///< The lanes fell due while no server was listening.
    };

    Kind kind = Kind::Alone;
    std::vector<Concern> concerns; ///< Never empty. The lane that leads comes first.
    std::string error;             ///< The line of error of the lane that leads, or empty.
    /// The most urgent stage among the concerns. A lane that only follows from an acknowledged one does not
    /// count.
    Concern::Stage stage = Concern::Stage::Open;

    bool hasNews() const;
};

/// An incident that closed after the reader last looked.
struct EndedIncident {
    const Lane* lane = nullptr;
    const Incident* incident = nullptr;
};

/// It points into the Status and the IncidentList that it was made from, which must outlive it.
struct Triage {
    Times times;
    std::optional<Instant> lookedAt;
    /// Ordered by stage, then with the new first, then with the largest first.
    std::vector<CommonCause> causes;
    std::vector<EndedIncident> ended; ///< The last to close comes first.

    /// The concern about the lane `id`, or null. It takes linear time.
    const Concern* concernOf(std::string_view id) const;
};

/// How far back things count as new for a reader who has never looked.
inline constexpr Duration newByDefault = std::chrono::hours(24);

/// `incidents` must hold those that are open, and those that closed after `lookedAt`. Without `lookedAt`,
/// nothing is new and nothing has ended. The result is empty for an instant of which nothing is known.
[[nodiscard]] Triage triageOf(const Status& status, const IncidentList& incidents,
                              std::optional<Instant> lookedAt);

/// The lane's label, shortened so that a sentence can name several lanes.
[[nodiscard]] std::string shortLabelOf(const Lane& lane, Instant asOf);

/// The one word for a concern's state in every list: its reason, `recovering` or `paused, failing`.
[[nodiscard]] Piece stateInWords(const Concern& concern);

/// What there is to add to `laneDetail`: the broken upstream, who has it, or why nobody was alerted.
[[nodiscard]] std::string remarksInWords(const Concern& concern, const Times& times);

/// `Mount Check failed, and 11 lanes downstream are in trouble`, `4 lanes failed with the same error`
[[nodiscard]] std::string causeInWords(const CommonCause& cause, const Times& times);

/// The cause that explains the most problems. Null unless it explains several.
[[nodiscard]] const CommonCause* mainCauseOf(const Triage& triage);

/// `12 of 18 problems have one cause: Mount Check failed.` Empty unless one cause explains several.
[[nodiscard]] std::string mainCauseInWords(const Triage& triage);

/// `Since 18:00: 3 new problems, 2 broke and recovered.` Empty without `lookedAt`.
[[nodiscard]] std::string newsInWords(const Triage& triage);

/// `failed at 02:10, recovered at 03:10`, followed by the error if there was one.
[[nodiscard]] std::string endingInWords(const EndedIncident& ended, const Times& times);

/// The error of the failed run that opened the incident, or empty.
[[nodiscard]] std::string errorOfIncident(const Incident& incident, const Lane& lane);

/// The last result that `host` reported for the lane, or null.
[[nodiscard]] const Run* lastResultOn(const Lane& lane, std::string_view host, Instant asOf);

/// What to show first when a lane is opened.
struct LaneFocus {
    /// The run that failed or hangs, or else the one that vouches for the lane. Null if a run is missing,
    /// since an older run's output would mislead.
    const Run* run = nullptr;
    std::string host; ///< The host that is in trouble, or else the run's. It may be empty.
    std::optional<std::size_t> errorLine; ///< As `errorLineOf` gives it, for a run that is not good.
};

[[nodiscard]] LaneFocus focusOf(const LaneVerdict& verdict, Instant asOf);

} // namespace stillgreen
