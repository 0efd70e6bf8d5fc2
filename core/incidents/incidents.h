#pragma once

#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"

namespace stillgreen {

enum class ClosedBy { Recovered, Paused, Retired, Changed };

constexpr auto namesOf(ClosedBy /*tag*/) {
    return nameList("recovered", "paused", "retired", "changed");
}

/// A span in which a lane's trouble deserves a person. docs/incidents.md gives the rule.
struct Incident {
    std::string id; ///< From the lane and `openedAt`.
    std::string lane;
    Reason reason = Reason::Unobserved; ///< When it opened.
    Instant troubleSince;
    Instant openedAt;
    Instant closedAt = never;
    ClosedBy closedBy = ClosedBy::Changed; ///< Means nothing while it is open.

    Reason latestReason = Reason::Unobserved; ///< The last that was trouble.
    Instant latestReasonAt;
    std::string causedBy; ///< A lane's id, or empty.
    bool causedByOutage = false;
    std::vector<Remark> remarks;

    bool isOpen() const { return closedAt == never; }
    bool isOpenAt(Instant instant) const { return openedAt <= instant && instant < closedAt; }
    /// The newest that had not lapsed by `instant`, or by the incident's end; else null.
    const Remark* acknowledgementAt(Instant instant) const;
    /// Whether it is open, and nobody has said that they are seeing to it.
    bool isUnattendedAt(Instant instant) const { return isOpen() && acknowledgementAt(instant) == nullptr; }
};

struct LaneIncidents {
    LanePointer lane;
    std::vector<Incident> incidents; ///< In order.
    /// From here on, `incidents` are all that there were, whatever came before the span that was looked at.
    Instant certainFrom = never;
    /// The same for every lane that it has needed, however indirectly, and so for its incidents' causes.
    Instant causesCertainFrom = distantPast;

    std::optional<LaneVerdict> verdict; ///< At the span's end, if the lane exists then.
    Instant nextChange = never; ///< When time alone could next change the verdict, or open an incident.
};

/// For each lane of the fleet, in its order, in one pass from `from` to `to`. Reads neither clock nor disk.
[[nodiscard]] std::vector<LaneIncidents> incidentsOf(const Fleet& fleet, Instant from, Instant to);

/// What a horizon keeps of an incident that is open then.
[[nodiscard]] CarriedIncident toCarry(const Incident& incident, const Lane& lane);

} // namespace stillgreen
