#pragma once

#include "app/present/incident_list.h"
#include "ui/session.h"

namespace stillgreen::ui {

/// The incidents that are open in the session's present, and how many decisions are stale in it, also during
/// a replay. They are read on a worker.
class Inbox : public QObject {
    Q_OBJECT

public:
    explicit Inbox(Session& session);

    /// Null if the lane has none open.
    const Incident* incidentOf(std::string_view lane) const;
    /// The same, but null during a replay, which the present's incidents have no part in.
    const Incident* incidentOnShow(std::string_view lane) const;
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
    void accept(Result<std::vector<LaneIncidents>> lanes);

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
    std::vector<LaneIncidents> lanes_; ///< `open_` points into these.
    std::map<std::string_view, const Incident*> open_;
};

} // namespace stillgreen::ui
