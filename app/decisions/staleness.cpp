#include "app/decisions/staleness.h"

#include "app/decisions/commits.h"
#include "core/ledger/entry_store.h"

namespace stillgreen {
namespace {

/// Whether one of the alert's facts or decisions had changed, in the commit's own millisecond, when the
/// commit was made. Only the order of the entries can tell that.
bool beganJustBefore(const DecisionAlert& alert, const Entry& commit, const EntryState& committed) {
    return std::ranges::any_of(alert.status.causes, [&](const Cause& cause) {
        const Premise& premise = cause.premise();
        const bool isEntry = premise.kind == PremiseKind::Fact || premise.kind == PremiseKind::Decision;
        return isEntry && committed.findingFor(premise).changedAt == commit.at;
    });
}

} // namespace

Freshness Staleness::state() const {
    if (alerts.empty())
        return Freshness::Current;
    return staleCount() > 0 ? Freshness::StaleReasoning : Freshness::Unverifiable;
}

Freshness Staleness::wholeState() const {
    Freshness worst = decisions > 0 ? state() : Freshness::Unverifiable;
    for (const DecisionAlert& alert : earlier)
        worst = worseOf(worst, alert.status.state);
    return worst;
}

std::size_t Staleness::staleCount() const {
    return std::ranges::count_if(alerts,
                                 [](const DecisionAlert& alert) { return isStale(alert.status.state); });
}

Result<Staleness> stalenessOf(const Workspace& workspace, const CheckOptions& options,
                              const std::string& since) {
    const EntryPointer commit = since.empty() ? nullptr : TRY(commitCalled(workspace, since));
    Staleness staleness;
    staleness.checked = TRY(check(workspace, {}, options));
    staleness.decisions = staleness.checked.entryState->liveDecisions().size();
    staleness.alerts =
        alertsFor(std::exchange(staleness.checked.troubled, {}), *staleness.checked.entryState);
    if (!commit)
        return staleness;
    const auto isTied = [&](const DecisionAlert& alert) { return alert.beganAt() == commit->at; };
    std::optional<EntryState> committed;
    if (std::ranges::any_of(staleness.alerts, isTied))
        committed.emplace(TRY(stateAtCommit(workspace, commit->id())));
    const auto isEarlier = [&](const DecisionAlert& alert) {
        return isTied(alert) ? beganJustBefore(alert, *commit, *committed)
                             : alert.beganAt().value_or(never) < commit->at;
    };
    std::ranges::copy_if(staleness.alerts, std::back_inserter(staleness.earlier), isEarlier);
    std::erase_if(staleness.alerts, isEarlier);
    return staleness;
}

Result<DecisionsByPremise> decisionsByPremise(const Workspace& workspace) {
    Workspace::Entries entries =
        TRY(workspace.entries([](EntryStore& store) { return store.ofKinds({EventKind::Decision}); }));
    const auto entryState =
        std::make_shared<const EntryState>(std::move(entries), never, workspace.instant({}, clockNow()));
    DecisionsByPremise byPremise;
    for (const Entry* entry : entryState->liveDecisions())
        for (const Premise& premise : entry->as<Decision>()->premises)
            byPremise.emplace(premise, std::shared_ptr<const Decision>(entryState, entry->as<Decision>()));
    return byPremise;
}

} // namespace stillgreen
