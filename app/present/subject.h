#pragma once

#include "core/incidents/incidents.h"

namespace stillgreen {

/// The thing that a name in a report refers to, so that a front end can link to it.
struct Subject {
    enum class Kind { None, Lane, Run, Record, Incident, Decision };

    Kind kind = Kind::None;
    std::string id;     ///< Its id. A run or an incident has its lane's id here, and a decision its label.
    std::string part;   ///< Identifies a run or an incident within its lane.
    Instant at = never; ///< When that run or incident began.

    [[nodiscard]] static Subject lane(std::string id) { return {Kind::Lane, std::move(id)}; }
    [[nodiscard]] static Subject record(std::string id) { return {Kind::Record, std::move(id)}; }
    [[nodiscard]] static Subject decision(std::string label) { return {Kind::Decision, std::move(label)}; }
    /// A run need not have an id, so its start and its host identify it too.
    [[nodiscard]] static Subject of(const Run& run) {
        return {Kind::Run, run.lane, formatInstant(run.anchor()) + ' ' + run.host + ' ' + run.id,
                run.anchor()};
    }
    [[nodiscard]] static Subject of(const Incident& incident) {
        return {Kind::Incident, incident.lane, incident.id, incident.openedAt};
    }

    explicit operator bool() const { return kind != Kind::None && !id.empty(); }
    bool operator==(const Subject&) const = default;
};

} // namespace stillgreen
