#pragma once

#include "core/incidents/incidents.h"
#include "core/ledger/ledger.h"

namespace stillgreen::notify {

/// The alerts that must survive when a ledger goes back to an earlier copy.
struct OpenAlerts {
    std::set<std::string> lanes; ///< The ids of the lanes that are in trouble or have an open incident.
    /// For each channel, the last notice of each alert that it believes to be open.
    std::map<std::string, std::vector<Notice>> notices;

    /// The alerts that are open in `ledger`. This reads every lane and every message.
    [[nodiscard]] static Result<OpenAlerts> in(const Ledger& ledger, Instant now);

    /// The events that carry these alerts, as they stood at `seenAt`, into a ledger that has lost a span. The
    /// first is the outage itself.
    [[nodiscard]] Result<std::vector<Event>> eventsFor(const Ledger& restored, const Outage& lost,
                                                       Instant seenAt) const;
};

} // namespace stillgreen::notify
