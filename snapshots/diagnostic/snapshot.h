#pragma once

#include "core/reconcile/fleet.h"
#include "snapshots/diagnostic/binding.h"
#include "snapshots/record_set.h"

#include <memory>

/// A diagnostic snapshot is a portable file that holds one answer and the evidence behind it. Its scenario
/// cites records, and its stored assessment gives the answer. Neither is trusted: binding.h checks the
/// citations against the records, and reader.h computes the answer again. docs/snapshots.md gives the format.
namespace stillgreen {

/// A scenario whose every statement has been found in its records. Immutable, so any thread may use it.
class Snapshot {
public:
    [[nodiscard]] static Result<Snapshot> from(Scenario scenario, std::vector<Record> records);

    const Scenario& scenario() const { return scenario_; }
    const Binding& binding() const { return binding_; }

    /// All of the snapshot's records, whether or not the scenario cites them. A history is taken out of them.
    const std::shared_ptr<const RecordSet>& records() const { return records_; }

    /// The same evidence as lanes with one due time each, in the scenario's order.
    const std::shared_ptr<const Fleet>& scenarioFleet() const { return scenarioFleet_; }

    /// Whether this is an export that carries its history (carried_history.h).
    bool hasHistory() const { return fleet_ != scenarioFleet_; }
    /// The lanes to judge: those of the history, or without one those of the scenario. An export's fleet has
    /// a horizon, before which it knows nothing.
    const std::shared_ptr<const Fleet>& fleet() const { return fleet_; }

private:
    Snapshot() = default;

    Scenario scenario_;
    Binding binding_;
    std::shared_ptr<const RecordSet> records_;
    std::shared_ptr<const Fleet> scenarioFleet_;
    std::shared_ptr<const Fleet> fleet_;
};

} // namespace stillgreen
