#include "app/workspace/decisions/staleness.h"

#include "app/workspace/decisions/commits.h"
#include "core/ledger/entry_store.h"

namespace stillgreen {

Currency Staleness::state() const {
    return alerts.empty()     ? Currency::Current
           : staleCount() > 0 ? Currency::StaleReasoning
                              : Currency::Unverifiable;
}

std::size_t Staleness::staleCount() const {
    return std::ranges::count_if(alerts, [](const Alert& alert) { return isStale(alert.standpoint.state); });
}

Result<Staleness> stalenessOf(const Workspace& workspace, const CheckOptions& options,
                              const std::string& since) {
    const Instant committed = since.empty() ? distantPast : TRY(commitCalled(workspace, since))->at;
    Staleness staleness;
    staleness.checked = TRY(check(workspace, {}, options));
    staleness.decisions = staleness.checked.reasoning->liveDecisions().size();
    staleness.alerts = alertsFor(std::exchange(staleness.checked.troubled, {}), *staleness.checked.reasoning);
    staleness.earlier = std::erase_if(staleness.alerts, [&](const Alert& alert) {
        return !since.empty() && alert.beganAt().value_or(never) <= committed;
    });
    return staleness;
}

Result<DecisionsByPremise> decisionsByPremise(const Workspace& workspace) {
    Workspace::Entries entries =
        TRY(workspace.entries([](EntryStore& store) { return store.ofKinds({EventKind::Decision}); }));
    const auto reasoning = std::make_shared<const Reasoning>(std::move(entries));
    DecisionsByPremise byPremise;
    for (const Entry* entry : reasoning->liveDecisions())
        for (const Premise& premise : entry->as<Decision>()->premises)
            byPremise.emplace(premise, std::shared_ptr<const Decision>(reasoning, entry->as<Decision>()));
    return byPremise;
}

} // namespace stillgreen
