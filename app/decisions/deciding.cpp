#include "app/decisions/deciding.h"

#include "app/decisions/ledger_premises.h"
#include "app/decisions/words.h"
#include "app/operation/ingestion.h"
#include "core/base/text.h"
#include "core/decisions/scope.h"
#include "core/ledger/entry_store.h"
#include "core/probes/definitions.h"
#include "snapshots/documents/listing.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

void storeObservation(EntryStore& entries, const Observation& observation, AuditEvent event, Instant now) {
    entries.add({now, observation});
    entries.audit(event,
                  {{"observation", observation.id},
                   {"source", probes::titleOf(observation.definition)},
                   {"strategy", nameOf(observation.definition.strategy)},
                   {"fingerprint", textOrNull(observation.fingerprint)}},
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

Result<probes::Prober::Observed> observe(const Ledger& ledger, ProbeDefinition definition,
                                         const CheckOptions& options) {
    const bool isWholePath =
        definition.probe == "file" && definition.select.empty() && definition.version.empty();
    const auto suggestAbsent = [&](Problem problem) {
        if (isWholePath && problem.code == ProblemCode::NotFound)
            problem.help = "Check the path. To observe that nothing is there, give --absent.";
        return problem;
    };
    probes::Prober::Observed observed =
        TRY(readSource(&ledger, std::move(definition), options).map_error(suggestAbsent));
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        storeObservation(entries, observed.observation, AuditEvent::Observation, options.now);
    }));
    return observed;
}

Result<StoredEntry> decide(const Ledger& ledger, const DecisionRequest& request,
                           const CheckOptions& options) {
    Decision decision{.label = request.label,
                      .content = request.content,
                      .until = request.lasts ? options.now + *request.lasts : never};
    TRY(requireValid({options.now, decision}));
    if (request.references.empty())
        return fail(ProblemCode::Usage, "a decision needs at least one premise",
                    "Say what it rests on, as in --on lane:backup --on file:deploy.env");

    std::vector<std::string> references;
    std::vector<Observation> observations;
    for (const std::string& reference : request.references) {
        std::optional<ProbeDefinition> definition = probes::definitionOnTheSpot(reference);
        if (!definition) {
            references.push_back(reference);
            continue;
        }
        observations.push_back(TRY(readSource(&ledger, std::move(*definition), options)).observation);
        decision.premises.push_back({PremiseKind::Observation, observations.back().id});
    }
    if (!references.empty()) {
        const std::vector<RecordVersion> pages = TRY(takeHandbookPages(references, ledger, options.now));
        // Appending nothing creates the ledger if it is missing, so that it can be examined.
        if (!pages.empty())
            TRY(ledger.append({}, options.now));
        const CheckResult checked = TRY(examine(Workspace::of(ledger).with(pages), references, options));
        TRY(requireUsable(checked, request.label));
        if (!pages.empty())
            TRY(ledger.append({pages.begin(), pages.end()}, options.now));
        decision.premises.insert(decision.premises.end(), checked.asked.begin(), checked.asked.end());
    }
    std::ranges::sort(decision.premises);
    decision.premises.erase(std::ranges::unique(decision.premises).begin(), decision.premises.end());
    // The id includes the scope, so that the same words in another scope are another decision.
    decision.id = std::get<Decision>(qualified(ledger.scope(), Entry{{}, decision}).content).ownId();

    StoredEntry noted{{options.now, decision}};
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        for (const Observation& observation : observations)
            storeObservation(entries, observation, AuditEvent::Observation, options.now);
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

Result<TrustReview> trust(const Ledger& ledger, TrustReview reviewed, Instant now) {
    if (reviewed.wasTrusted)
        return reviewed;
    reviewed.observation = TRY(proberFor(&ledger, {}).signer.endorsed(reviewed.observation));
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        // The observation may have been retracted while the user was reviewing it.
        const EntryState current(entries.about(EventKind::Observation, std::array{reviewed.observation.id}));
        if (const Entry* last = current.observation(reviewed.observation.id))
            reviewed.observation.retracted = last->as<Observation>()->retracted;
        storeObservation(entries, reviewed.observation, AuditEvent::Trust, now);
    }));
    reviewed.isTrusted = true;
    return reviewed;
}

} // namespace stillgreen
