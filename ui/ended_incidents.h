#pragma once

#include "app/present/incident_list.h"

namespace stillgreen::ui {

/// Keeps the incidents that closed after some instant up to date. It reads a lane again only when the
/// timeline shows that its trouble has come or gone, so a busy ledger or a distant server is asked little.
class EndedIncidents {
public:
    /// Returns those that closed after `from` and by `asOf`. `open` are the lanes with an open incident. It
    /// may take long, so it is for a worker.
    [[nodiscard]] Result<std::vector<LaneIncidents>>
    update(const Timeline& timeline, std::span<const LaneIncidents> open, Instant from, Instant asOf);

private:
    struct Known {
        std::vector<Instant> recoveries; ///< When the lane's trouble ended, each time.
        std::string openIncident;
        LaneIncidents closed;
    };

    Instant from_ = never;
    std::map<std::string, Known> lanes_;
};

} // namespace stillgreen::ui
