#include "app/decisions/checking.h"

#include "app/decisions/audit_trail.h"
#include "app/decisions/ledger_premises.h"
#include "app/decisions/probe_settings.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/ledger/entry_store.h"
#include "core/probes/definitions.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Result<std::shared_ptr<const EntryState>> entryStateFor(const Workspace& workspace,
                                                        std::span<const std::string> references, Instant asOf,
                                                        Instant now) {
    const auto select = [&](EntryStore& store) {
        if (asOf < never)
            store.requireKeptAt(asOf);
        std::vector<EntryPointer> entries;
        if (references.empty())
            entries = store.ofKinds({EventKind::Fact, EventKind::Decision, EventKind::Observation});
        else
            entries = store.reachableFrom(transformed(references, Premise::fromReference));
        std::vector<std::string> observations;
        for (const EntryPointer& entry : entries)
            if (const auto* observation = entry->as<Observation>())
                observations.push_back(observation->id);
        std::ranges::move(store.lastSightings(observations, asOf), std::back_inserter(entries));
        return entries;
    };
    std::vector<EntryPointer> entries = TRY(workspace.entries(select));
    return std::make_shared<const EntryState>(std::move(entries), asOf, now);
}

/// The live decisions that need checking: all but those that rest only on live facts.
std::vector<Premise> doubtfulDecisions(const EntryState& entryState) {
    std::vector<Premise> doubtful;
    for (const Entry* entry : entryState.liveDecisions())
        if (const Decision& decision = *entry->as<Decision>(); !entryState.restsOnLiveFactsAlone(decision))
            doubtful.push_back({PremiseKind::Decision, decision.label, decision.id});
    return doubtful;
}

class Checker {
public:
    Checker(const Workspace& workspace, std::span<const std::string> references, const CheckOptions& options)
        : workspace_(workspace.until(Deadline(options.budget))), references_(references), options_(options),
          prober_(proberFor(workspace.ledger(), options)), probed_(options.alreadyProbed) {}

    Result<CheckResult> run() && {
        TRY(read());
        if (!options_.offline && !options_.asOf && !options_.callerFindings) {
            std::vector<const Observation*> observations = unprobedObservations();
            TRY(takeReadersResults(observations));
            if (!observations.empty()) {
                probe(observations);
                TRY(read());
            }
        }
        checked_.findings =
            TRY(ledgerFindings(workspace_, graph_->reached(PremiseKind::Lane),
                               graph_->reached(PremiseKind::Record), checked_.times, options_));
        for (const Premise& premise : graph_->reached(PremiseKind::Observation))
            checked_.findings[premise] = findingFor(premise);
        for (const Premise& premise : graph_->reached(PremiseKind::Unknown))
            if (const auto definition = probes::definitionOnTheSpot(premise.id))
                checked_.findings[premise] = findingOnTheSpot(premise, *definition);
        checked_.runId = options_.runId;
        if (options_.cancelled.stop_requested())
            return fail(ProblemCode::Probe, "the check was cancelled");
        checked_.troubled = graph_->evaluate(checked_.findings);
        if (!references_.empty()) {
            checked_.decisions = graph_->reached(PremiseKind::Decision);
            checked_.toDecideAgain = graph_->staleDecisions(checked_.findings);
        }
        return std::move(checked_);
    }

private:
    Result<void> read() {
        const Instant now = options_.now + (options_.budget - deadline_.left());
        checked_.times = {workspace_.instant(options_.asOf, now), options_.zone};
        graph_.reset();
        checked_.entryState =
            TRY(entryStateFor(workspace_, references_, options_.asOf.value_or(never), checked_.times.asOf));
        checked_.asked.clear();
        if (references_.empty())
            checked_.asked = doubtfulDecisions(*checked_.entryState);
        for (const std::string& reference : references_)
            if (Premise premise = TRY(resolve(reference, *checked_.entryState, workspace_, now));
                std::ranges::count(checked_.asked, premise) == 0)
                checked_.asked.push_back(std::move(premise));
        graph_.emplace(*checked_.entryState, checked_.asked);
        return {};
    }

    /// The observations that were reached, and whose sources have yet to be read.
    std::vector<const Observation*> unprobedObservations() const {
        std::vector<const Observation*> observations;
        for (const Premise& premise : graph_->reached(PremiseKind::Observation)) {
            const Entry* entry = checked_.entryState->observation(premise.id);
            if (entry == nullptr || probed_.contains(premise))
                continue;
            if (!prober_.findingUnprobed(*entry->as<Observation>(), checked_.times.asOf))
                observations.push_back(entry->as<Observation>());
        }
        return observations;
    }

    /// Makes the findings for those of `observations` that a program's own function reads, and removes them
    /// from the list. Such functions ran before the ledger was read, so it need not be read again for them.
    Result<void> takeReadersResults(std::vector<const Observation*>& observations) {
        const auto hasReader = [](const Observation* each) { return each->definition.probe == readerProbe; };
        std::vector<const Observation*> withReaders;
        std::ranges::copy_if(observations, std::back_inserter(withReaders), hasReader);
        std::erase_if(observations, hasReader);
        ReaderResults results;
        if (!withReaders.empty() && options_.askReaders)
            results = TRY(options_.askReaders(transformed(withReaders, &Observation::id)));
        for (const Observation* observation : withReaders) {
            Finding& finding = probed_[{PremiseKind::Observation, observation->id}];
            if (const auto result = results.find(observation->id); result != results.end()) {
                finding = probes::findingAfter(result->second.probed, *observation);
                finding.took = result->second.took;
            } else {
                finding = probes::findingAbout(*observation, FindingReason::NotChecked,
                                               "only the Python process that observed it has its reader");
            }
        }
        return {};
    }

    void probe(const std::vector<const Observation*>& observations) {
        std::vector<Finding> findings = prober_.probe(observations, deadline_, options_.workers);
        for (std::size_t index = 0; index < findings.size(); ++index)
            probed_[{PremiseKind::Observation, observations[index]->id}] = std::move(findings[index]);
    }

    /// The finding for a reference such as `file:PATH` that names no stored observation. With no fingerprint
    /// to compare against, only `absent:PATH` can be checked.
    Finding findingOnTheSpot(const Premise& premise, ProbeDefinition definition) const {
        if (!definition.absent)
            return {.reason = FindingReason::Missing,
                    .detail = "there is nothing to compare it with. Name the observation that `observe` made "
                              "of it, or a decision that rests on it"};
        if (options_.offline || options_.asOf)
            return {FindingReason::NotChecked};
        if (options_.callerFindings)
            return options_.callerFindingFor(premise);
        definition.timeout = std::clamp(deadline_.left(), tick, definition.timeout);
        const auto read = readSource(workspace_.ledger(), std::move(definition), options_);
        if (read)
            return {.reason = FindingReason::Holds, .holdsUntil = checked_.times.asOf};
        const bool exists = read.error().code == ProblemCode::PremiseNotCurrent;
        return {.reason = exists ? FindingReason::Differs : FindingReason::Error,
                .detail = describe(read.error())};
    }

    Finding findingFor(const Premise& premise) const {
        const Entry* entry = checked_.entryState->observation(premise.id);
        if (entry == nullptr)
            return {FindingReason::Missing};
        const Observation& observation = *entry->as<Observation>();
        std::optional<Finding> unprobed = prober_.findingUnprobed(observation, checked_.times.asOf);
        // The ledger shows a retraction or an expiry. The rest depends on the caller's key and sources.
        if (options_.callerFindings && (!unprobed || unprobed->answer() != Answer::Changed))
            return options_.callerFindingFor(premise);
        if (unprobed) {
            if (observation.retracted)
                unprobed->changedAt = entry->at;
            return *unprobed;
        }
        const Entry* last = checked_.entryState->sighting(premise.id);
        const auto lastChange = last != nullptr ? last->as<Sighting>()->changedAt : std::nullopt;
        const bool isLastNewer = last != nullptr && last->at > options_.alreadyProbedAt;
        const auto probed = probed_.find(premise);
        if (probed == probed_.end() ||
            (isLastNewer && last->as<Sighting>()->answer != probed->second.answer())) {
            Finding finding = probes::findingAbout(observation, FindingReason::NotChecked,
                                                   lastCheckInWords(observation, last));
            if (options_.keepsLastChange && lastChange) {
                finding.reason = FindingReason::Differs;
                finding.changedAt = lastChange;
            }
            return finding;
        }
        Finding finding = probed->second;
        if (finding.answer() == Answer::Changed && !finding.changedAt)
            finding.changedAt = lastChange.value_or(checked_.times.asOf);
        return finding;
    }

    std::string lastCheckInWords(const Observation& observation, const Entry* sighting) const {
        if (sighting == nullptr)
            return "it was last read at " + checked_.times.brief(observation.observedAt) +
                   ", when it was observed";
        return fmt::format("it was last checked at {}, and was {}", checked_.times.brief(sighting->at),
                           nameOf(sighting->as<Sighting>()->answer));
    }

    Workspace workspace_;
    std::span<const std::string> references_;
    const CheckOptions& options_;
    Deadline deadline_{options_.budget};
    probes::Prober prober_;
    std::map<Premise, Finding> probed_;
    CheckResult checked_;
    std::optional<PremiseGraph> graph_;
};

} // namespace

Finding CheckOptions::callerFindingFor(const Premise& premise) const {
    if (const auto found = callerFindings->find(premise); found != callerFindings->end())
        return found->second;
    return {.reason = FindingReason::NotChecked,
            .detail = "it became a premise while the others were being checked. Try again"};
}

Freshness CheckResult::state() const {
    Freshness worst = Freshness::Current;
    for (const PremiseStatus& status : troubled)
        worst = worseOf(worst, status.state);
    return worst;
}

Instant CheckResult::holdsUntil() const {
    Instant first = never;
    for (const auto& [premise, finding] : findings)
        first = std::min(first, finding.took ? times.asOf : finding.holdsUntil);
    if (entryState)
        for (const Entry* entry : entryState->liveDecisions())
            first = std::min(first, entry->as<Decision>()->until);
    return first;
}

std::vector<Cause> CheckResult::causes() const {
    std::vector<Cause> all;
    std::set<Premise> named;
    for (const PremiseStatus& status : troubled)
        for (const Cause& cause : status.causes)
            if (named.insert(cause.premise()).second)
                all.push_back(cause);
    std::ranges::stable_partition(
        all, [](const Cause& cause) { return cause.finding().answer() == Answer::Changed; });
    return all;
}

std::map<Premise, Finding> CheckResult::findingsAndCauses() const {
    std::map<Premise, Finding> all = findings;
    for (const Cause& cause : causes())
        all.emplace(cause.premise(), cause.finding());
    return all;
}

std::map<Premise, Finding> CheckResult::probed() const {
    std::map<Premise, Finding> ran = findings;
    std::erase_if(ran, [](const auto& each) { return !each.second.took; });
    return ran;
}

CallerFindings CheckResult::forServer() const {
    CallerFindings own = findings;
    std::erase_if(own, [](const auto& each) { return each.first.kind == PremiseKind::Lane; });
    return own;
}

probes::Prober proberFor(const Ledger* ledger, const CheckOptions& options) {
    if (ledger == nullptr)
        return {probes::Signer(), {}, options.extraProbes, loadProbeSettings, options.cancelled};
    return {ledger->path().empty() ? probes::Signer::ephemeral() : probes::Signer(), ledger->files(),
            options.extraProbes, loadProbeSettings, options.cancelled};
}

Result<probes::Prober::Observed> readSource(const Ledger* ledger, ProbeDefinition definition,
                                            const CheckOptions& options) {
    definition.restricted = options.callerRoots.has_value();
    definition.grantedRoots = options.callerRoots.value_or(std::vector<std::string>());
    return proberFor(ledger, options).observe(std::move(definition), options.now);
}

Result<CheckResult> examine(const Workspace& workspace, std::span<const std::string> references,
                            const CheckOptions& options) {
    return Checker(workspace, references, options).run();
}

void recordCheck(EntryStore& entries, const CheckResult& checked, bool ofEveryDecision) {
    for (const auto& [premise, finding] : checked.probed()) {
        // A probe that could not tell keeps the time of change that an earlier probe recorded.
        const Entry* last = checked.entryState->sighting(premise.id);
        const bool isUnknown = finding.answer() == Answer::Indeterminate && last != nullptr;
        entries.add(
            {checked.times.asOf, Sighting{premise.id, finding.answer(),
                                          isUnknown ? last->as<Sighting>()->changedAt : finding.changedAt}});
    }
    std::map<Premise, Finding> findings = checked.probed();
    Json references;
    if (!ofEveryDecision) {
        findings = checked.findingsAndCauses();
        references = json::arrayOf(checked.asked, storableReference);
    }
    const auto findingJson = [](const auto& each) -> Json {
        return {{"premise", storableReference(each.first)},
                {"answer", nameOf(each.second.answer())},
                {"reason", nameOf(each.second.reason)}};
    };
    entries.audit(AuditEvent::Check,
                  withRunId({{"references", std::move(references)},
                             {"state", nameOf(checked.state())},
                             {"premises", json::arrayOf(findings, findingJson)}},
                            checked.runId),
                  checked.times.asOf);
}

Result<CheckResult> check(const Workspace& workspace, std::span<const std::string> references,
                          const CheckOptions& options) {
    const Deadline deadline(options.budget);
    CheckResult checked = TRY(examine(workspace, references, options));
    const bool isWorthRecording = !references.empty() || (!options.offline && !checked.probed().empty());
    if (workspace.ledger() == nullptr || options.asOf || !isWorthRecording)
        return checked;
    if (!options.mayRecord)
        checked.warnings.emplace_back("this check is not in the audit: this token may not write decisions");
    else if (const Result<void> recorded = workspace.ledger()->until(deadline).writeEntries(
                 [&](EntryStore& entries) { recordCheck(entries, checked, references.empty()); });
             !recorded)
        checked.warnings.push_back("this check is not in the audit: " + describe(recorded.error()));
    return checked;
}

} // namespace stillgreen
