#pragma once

#include "app/present/triage.h"
#include "ui/ended_incidents.h"
#include "ui/session.h"

namespace stillgreen::ui {

/// A Triage with all that it points into, and its lanes by their ids. Immutable.
struct Triaged {
    struct Place {
        std::size_t position = 0; ///< In the order of the triage, with the ended incidents last.
        const Concern* concern = nullptr;
        const EndedIncident* ended = nullptr; ///< The last one to end, if the lane is no concern.
    };

    std::shared_ptr<const Status> status;
    IncidentList incidents;
    Triage triage;
    std::unordered_map<std::string_view, Place> places;

    /// Null if the triage lacks the lane, or was made before the lane got this verdict.
    const Place* placeOf(const LaneVerdict& verdict) const;
    const Concern* concernOf(const LaneVerdict& verdict) const;
};

/// The incidents that are open in the session's present, its triage, and how many decisions are stale in it,
/// also during a replay. They are read on a worker.
class Inbox : public QObject {
    Q_OBJECT

public:
    explicit Inbox(Session& session);

    /// Null if the lane has none open.
    const Incident* incidentOf(std::string_view lane) const;
    /// The same, but null during a replay, which the present's incidents have no part in.
    const Incident* incidentOnShow(std::string_view lane) const;
    /// Never null. It is empty during a replay, and until the incidents are known.
    const std::shared_ptr<const Triaged>& triageOnShow() const;
    /// Sets the instant after which things count as new. Nothing does if it is empty.
    void setLookedAt(std::optional<Instant> instant);
    /// By their lanes' ids.
    const std::map<std::string_view, const Incident*>& open() const { return open_; }
    std::size_t unacknowledged() const;
    std::size_t staleDecisions() const { return staleDecisions_; }
    /// False until they have been read, and while they cannot be.
    bool isKnown() const { return isKnown_; }

Q_SIGNALS:
    void changed();
    /// Not for those that were open when the evidence was opened.
    void incidentsOpened(const std::vector<stillgreen::Incident>& incidents);

private:
    void refresh();
    void countStaleDecisions();
    void accept(Result<std::shared_ptr<const Triaged>> triaged);

    Session& session_;
    LatestJob reading_;
    LatestJob judging_;
    std::size_t staleDecisions_ = 0;
    std::weak_ptr<const Timeline> readFor_;
    Instant holdsUntil_ = distantPast;
    bool isBehind_ = false;
    bool isKnown_ = false;
    bool isFirst_ = true;
    Instant readAt_;
    std::optional<Instant> lookedAt_;
    std::shared_ptr<EndedIncidents> ended_;  ///< Only the worker of `reading_` uses it.
    std::shared_ptr<const Triaged> triaged_; ///< `open_` points into this.
    std::map<std::string_view, const Incident*> open_;
};

} // namespace stillgreen::ui
