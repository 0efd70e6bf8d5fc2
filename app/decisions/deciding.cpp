#include "app/decisions/deciding.h"

#include "app/decisions/audit_trail.h"
#include "app/decisions/ledger_premises.h"
#include "app/decisions/words.h"
#include "app/operation/ingestion.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/decisions/scope.h"
#include "core/ledger/entry_store.h"
#include "core/probes/definitions.h"
#include "snapshots/documents/listing.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

/// The stored observation with the id of `given`, with the signatures of both. It may have been retracted, or
/// signed by somebody else, since `given` was read. Empty if the ledger has none.
std::optional<Observation> storedWithSignaturesOf(EntryStore& entries, const Observation& given) {
    const EntryState current(entries.about(EventKind::Observation, std::array{given.id}));
    const Entry* last = current.observation(given.id);
    if (last == nullptr)
        return std::nullopt;
    Observation stored = *last->as<Observation>();
    for (const std::string& signature : given.signatures)
        if (std::ranges::count(stored.signatures, signature) == 0)
            stored.signatures.push_back(signature);
    return stored;
}

void storeObservation(EntryStore& entries, const Observation& given, AuditEvent event, Instant now,
                      const std::string& runId = {}) {
    const std::optional<Observation> stored = storedWithSignaturesOf(entries, given);
    if (!stored && event == AuditEvent::Trust)
        throw Refusal({ProblemCode::NotFound, "there is no observation " + inQuotes(given.id)});
    const Observation& observation = stored ? *stored : given;
    entries.add({now, observation});
    entries.audit(event,
                  withRunId({{"observation", observation.id},
                             {"source", probes::titleOf(observation.definition)},
                             {"strategy", nameOf(observation.definition.strategy)},
                             {"fingerprint", textOrNull(observation.fingerprint)}},
                            runId),
                  now);
}

Result<void> requireUsable(const CheckResult& checked, const std::string& label) {
    if (std::ranges::count(checked.decisions, label, &Premise::id) > 0)
        return fail(ProblemCode::Usage,
                    fmt::format("the decision {} would rest on the one that it replaces", inQuotes(label)),
                    "Give it another label, or that one's own premises.");
    std::vector<Problem> problems;
    for (const Cause& cause : checked.causes()) {
        const bool isUnknown = cause.finding().reason == FindingReason::Missing && cause.depth() == 0;
        if (cause.finding().reason != FindingReason::Declared)
            problems.push_back(
                {.code = isUnknown ? ProblemCode::UnknownPremise : ProblemCode::PremiseNotCurrent,
                 .message = causeInWords(cause, checked.times)});
    }
    if (problems.empty())
        return {};
    Problem problem = problems.front();
    problem.help = "A decision can rest only on what holds now. Nothing was stored.";
    if (problem.code == ProblemCode::UnknownPremise)
        problem.help = "A premise is fact:ID, observation:ID, record:ID, page:PATH, lane:ID, decision:LABEL, "
                       "file:PATH, git:PATH, absent:PATH or a URL.";
    problem.details.assign(problems.begin() + 1, problems.end());
    return fail(std::move(problem));
}

/// Prepares the references to handbook pages, since the ledger has to keep the version that a decision rests
/// on. Each is rewritten to the id that the page will have in the ledger. Returns the versions that the
/// ledger lacks.
Result<std::vector<RecordVersion>> takeHandbookPages(std::vector<std::string>& references,
                                                     const Ledger& ledger, Instant now) {
    std::vector<RecordVersion> versions;
    for (std::string& reference : references) {
        const Premise written = Premise::fromReference(reference);
        const bool mayBeRecord = written.kind == PremiseKind::Record || written.kind == PremiseKind::Unknown;
        if (!mayBeRecord || !isMarkdown(written.id))
            continue;
        std::optional<RecordVersion> version = TRY(versionOfHandbookPage(ledger, written.id, now));
        if (!version)
            continue;
        reference = Premise{PremiseKind::Record, version->id}.reference();
        if (std::ranges::none_of(TRY(emptyIfAbsent(ledger.records())), [&](const RecordVersion& stored) {
                return stored.collection == version->collection && *stored.content == *version->content;
            }))
            versions.push_back(std::move(*version));
    }
    return versions;
}

} // namespace

Result<probes::Prober::Observed> readToObserve(const Ledger& ledger, ProbeDefinition definition,
                                               const CheckOptions& options) {
    const bool isWholePath =
        definition.probe == "file" && definition.select.empty() && definition.version.empty();
    return readSource(&ledger, std::move(definition), options).map_error([&](Problem problem) {
        if (isWholePath && problem.code == ProblemCode::NotFound)
            problem.help = "Check the path. To observe that nothing is there, give --absent.";
        return problem;
    });
}

Result<void> storeObserved(const Ledger& ledger, const Observation& observation, Instant now,
                           const std::string& runId) {
    return ledger.writeEntries([&](EntryStore& entries) {
        storeObservation(entries, observation, AuditEvent::Observation, now, runId);
    });
}

Result<probes::Prober::Observed> observe(const Ledger& ledger, ProbeDefinition definition,
                                         const CheckOptions& options) {
    probes::Prober::Observed observed = TRY(readToObserve(ledger, std::move(definition), options));
    TRY(storeObserved(ledger, observed.observation, options.now, options.runId));
    return observed;
}

std::string uniqueLabel() {
    return "unlabelled-" + randomHex(8);
}

Result<PreparedDecision> prepareDecision(const Ledger& ledger, DecisionRequest request,
                                         const CheckOptions& options) {
    TRY(requireValid({options.now, Decision{.label = request.label, .content = request.content}}));
    if (request.references.empty() && request.observations.empty())
        return fail(ProblemCode::Usage, "a decision needs at least one premise",
                    "Say what it rests on, as in --on lane:backup --on file:deploy.env");
    for (std::string& reference : std::exchange(request.references, {})) {
        std::optional<ProbeDefinition> definition = probes::definitionOnTheSpot(reference);
        if (!definition)
            request.references.push_back(std::move(reference));
        else if (options.callerFindings)
            return fail(ProblemCode::Usage, "a source has to be read on the caller's machine");
        else
            request.observations.push_back(
                TRY(readSource(&ledger, std::move(*definition), options)).observation);
    }
    if (request.references.empty())
        return PreparedDecision{std::move(request)};

    std::vector<RecordVersion> pages;
    if (!options.callerFindings)
        pages = TRY(takeHandbookPages(request.references, ledger, options.now));
    // Appending nothing creates the ledger if it is missing, so that it can be examined.
    if (!pages.empty())
        TRY(ledger.append({}, options.now));
    CheckResult checked = TRY(examine(Workspace::of(ledger).with(pages), request.references, options));
    if (request.onChecked)
        request.onChecked(checked);
    TRY(requireUsable(checked, request.label));
    if (!pages.empty())
        TRY(ledger.append({pages.begin(), pages.end()}, options.now));
    return PreparedDecision{std::move(request), std::move(checked)};
}

Result<StoredEntry> decide(const Ledger& ledger, const DecisionRequest& request,
                           const CheckOptions& options) {
    const PreparedDecision prepared = TRY(prepareDecision(ledger, request, options));
    const std::vector<Observation>& observations = prepared.request.observations;
    Decision decision{.label = request.label,
                      .content = request.content,
                      .premises = prepared.checked.asked,
                      .until = request.lasts ? options.now + *request.lasts : never};
    for (const Observation& observation : observations)
        decision.premises.push_back({PremiseKind::Observation, observation.id});
    std::ranges::sort(decision.premises);
    decision.premises.erase(std::ranges::unique(decision.premises).begin(), decision.premises.end());
    // The id includes the scope, so that the same words in another scope are another decision.
    decision.id = std::get<Decision>(qualified(ledger.scope(), Entry{{}, decision}).content).ownId();

    StoredEntry noted{{options.now, decision}};
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        for (const Observation& observation : observations)
            storeObservation(entries, observation, AuditEvent::Observation, options.now, options.runId);
        const EntryState before(entries.about(EventKind::Decision, std::array{decision.label}), never,
                                options.now);
        noted.isNew = !before.stands({PremiseKind::Decision, decision.label, decision.id});
        if (noted.isNew)
            for (const Entry* live : before.liveDecisions())
                noted.replaced.push_back(*live);
        noted.isNew = noted.isNew || before.decision(decision.label)->as<Decision>()->until != decision.until;
        noted.entry = noted.isNew ? entries.add(noted.entry) : *before.decision(decision.label);
    }));
    return noted;
}

Result<TrustReview> reviewObservation(const Ledger& ledger, const std::string& id) {
    const Premise written{PremiseKind::Observation, Premise::fromReference(id).id};
    const EntryState entryState(TRY(Workspace::of(ledger).entries(
        [&](EntryStore& entries) { return entries.reachableFrom({written}); })));
    const Entry* entry = entryState.observation(TRY(resolveEntry(written.reference(), entryState)).id);
    if (entry == nullptr)
        return fail(ProblemCode::NotFound, "there is no observation " + inQuotes(written.id),
                    "`stillgreen stale` names those that are not trusted.");
    const bool isTrusted = proberFor(&ledger, {}).signer.trusts(*entry->as<Observation>());
    return TrustReview{*entry->as<Observation>(), isTrusted, isTrusted};
}

Result<void> storeTrust(const Ledger& ledger, const Observation& endorsed, Instant now) {
    return ledger.writeEntries(
        [&](EntryStore& entries) { storeObservation(entries, endorsed, AuditEvent::Trust, now); });
}

} // namespace stillgreen
