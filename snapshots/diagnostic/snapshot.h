#pragma once

#include "core/reconcile/fleet.h"
#include "snapshots/diagnostic/binding.h"
#include "snapshots/record_set.h"

#include <memory>

namespace stillgreen {

/// A scenario whose every statement has been found in its records. Immutable.
class Snapshot {
public:
    [[nodiscard]] static Result<Snapshot> from(Scenario scenario, std::vector<Record> records);

    const Scenario& scenario() const { return scenario_; }
    const Binding& binding() const { return binding_; }

    /// All that it was made from, cited by the scenario or not.
    const std::shared_ptr<const RecordSet>& records() const { return records_; }

    /// The same evidence as lanes with one due time each, in the scenario's order.
    const std::shared_ptr<const Fleet>& fleet() const { return fleet_; }

private:
    Snapshot() = default;

    Scenario scenario_;
    Binding binding_;
    std::shared_ptr<const RecordSet> records_;
    std::shared_ptr<const Fleet> fleet_;
};

} // namespace stillgreen
