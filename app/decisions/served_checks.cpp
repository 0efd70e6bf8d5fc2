#include "app/decisions/served_checks.h"

#include "app/decisions/deciding.h"
#include "app/operation/client.h"
#include "core/base/transformed.h"
#include "core/events/event_kinds.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

std::string sentFindingLine(const CallerFindings::value_type& sent) {
    const auto& [premise, finding] = sent;
    return json::compact({{"premise", premise.stored()},
                          {"reason", nameOf(finding.reason)},
                          {"title", finding.title},
                          {"was", finding.was},
                          {"now", finding.now},
                          {"detail", finding.detail},
                          {"changedAt", toJson(finding.changedAt)},
                          {"fingerprint", finding.fingerprint},
                          {"tookMs", finding.took ? Json(finding.took->count()) : Json()},
                          {"holdsUntil", toJson(unlessNever(finding.holdsUntil))}});
}

void addSentFinding(CallerFindings& findings, const json::Value& sent) {
    const Premise premise = Premise::fromStored(sent.at("premise").text());
    Finding finding{.reason = sent.at("reason").choice<FindingReason>(),
                    .title = std::string(sent.textAt("title")),
                    .was = std::string(sent.textAt("was")),
                    .now = std::string(sent.textAt("now")),
                    .detail = std::string(sent.textAt("detail")),
                    .changedAt = sent.maybe("changedAt", &json::Value::instant),
                    .fingerprint = std::string(sent.textAt("fingerprint")),
                    .holdsUntil = sent.maybe("holdsUntil", &json::Value::instant).value_or(never)};
    // A finding that took time is stored as a sighting, which only an observation has.
    if (const auto took = sent.maybe("tookMs", &json::Value::integer);
        took && premise.kind == PremiseKind::Observation)
        finding.took = Duration(*took);
    findings[premise] = std::move(finding);
}

/// Takes a list of texts that each hold JSON. `add` may throw a Refusal.
Parameter jsonLinesParameter(std::string_view key, std::function<void(Request&, const json::Value&)> add,
                             std::function<std::vector<std::string>(Request&)> lines) {
    const auto parse = [add = std::move(add)](Request& request, const std::string& line) -> Result<void> {
        json::Document document;
        TRY(document.parsePart(line));
        return catching([&] { add(request, document.root()); });
    };
    return {.argument = Argument::parsedBy(parse, std::move(lines), true), .json = {key}};
}

Observation readSentObservation(const json::Value& sent, Instant now) {
    const Event event = readEvent(sent, now);
    if (kindOf(event) != EventKind::Observation)
        sent.refuse("expected an observation");
    const Observation& observation = *std::get<EntryPointer>(event)->as<Observation>();
    if (observation.id != shortHash(probes::signedTextOf(observation)) || observation.retracted)
        sent.refuse("this is not a new observation with its own id");
    return observation;
}

struct StoreObservations {
    std::vector<Observation> observations;
    std::string runId;

    static Operation operation();
};

Result<Reply> storeSentObservations(const StoreObservations& request, const Context& context) {
    for (const Observation& observation : request.observations)
        TRY(storeObserved(context.ledger, observation, context.now(), request.runId));
    return emptyReply();
}

Operation StoreObservations::operation() {
    return {.parameters = {observationsParameter(&StoreObservations::observations),
                           runIdOption(&StoreObservations::runId)},
            .run = answeredBy(storeSentObservations, std::identity()),
            .reach = onServer(Role::Editor),
            .usesClock = true,
            .endpoint = {.name = "store_observations",
                         .access = Endpoint::Access::Writes,
                         .grant = Grant::Observations}};
}

Result<Reply> storeSentSignatures(const Observation& endorsed, const Context& context) {
    TRY(storeTrust(context.ledger, endorsed, context.now()));
    return emptyReply();
}

/// An operator may sign, since a guard cannot pass on an observation that its caller does not trust.
const Operation& storeSignaturesOperation() {
    static const Operation operation{
        .parameters = {{.argument = &Observation::id, .json = {"id"}, .presence = Presence::Required},
                       {.argument = &Observation::signatures, .json = {"signatures"}}},
        .run = answeredBy(storeSentSignatures, std::identity()),
        .reach = onServer(Role::Operator),
        .usesClock = true,
        .endpoint = {
            .name = "store_signatures", .access = Endpoint::Access::Writes, .grant = Grant::Observations}};
    return operation;
}

} // namespace

Operations servedObservationOperations() {
    return {StoreObservations::operation(), storeSignaturesOperation()};
}

bool needNoFindings(std::span<const std::string> references) {
    return !references.empty() && std::ranges::all_of(references, [](const std::string& reference) {
        const PremiseKind kind = Premise::fromReference(reference).kind;
        return kind == PremiseKind::Lane || kind == PremiseKind::Fact;
    });
}

Result<CallerFindings> findingsHere(std::span<const std::string> references, const CheckFlags& flags,
                                    const Context& context) {
    if (needNoFindings(references))
        return CallerFindings();
    const Workspace workspace = Workspace::of(TRY(context.ledgerIn(flags.scope)));
    return TRY(examine(workspace, references, flags.optionsIn(context))).forServer();
}

Operation takingFindings(Operation operation, std::string_view id, Role role,
                         const Accessor<CheckFlags>& flags) {
    const auto findings = flags.part(&CheckFlags::options).part(&CheckOptions::callerFindings);
    operation.parameters.push_back(jsonLinesParameter(
        "findings",
        [findings](Request& request, const json::Value& sent) {
            addSentFinding(*findings.in(request), sent);
        },
        [findings](Request& request) { return transformed(*findings.in(request), sentFindingLine); }));
    Request blank = Request::blank(operation);
    findings.in(blank).emplace();
    operation.run.defaults = std::move(blank.arguments);
    operation.name = {};
    operation.endpoint.name = id;
    operation.endpoint.route = {};
    operation.reach.place = Place::Server;
    operation.reach.role = role;
    return operation;
}

Parameter observationsParameter(const Accessor<std::vector<Observation>>& observations) {
    const auto add = [observations](Request& request, const json::Value& sent) {
        observations.in(request).push_back(readSentObservation(sent, request.options.now()));
    };
    const auto lines = [observations](Request& request) {
        return transformed(observations.in(request),
                           [](const Observation& each) { return eventLine(entryOf(each, each.observedAt)); });
    };
    return jsonLinesParameter("observations", add, lines);
}

Result<void> keepObservation(const Observation& observation, const std::string& runId,
                             const Context& context) {
    if (context.server == nullptr)
        return storeObserved(context.ledger, observation, context.now(), runId);
    TRY(context.server->run(Request::of(StoreObservations{{observation}, runId}, {.format = Format::Json})));
    return {};
}

Result<void> keepTrust(const Observation& endorsed, const Context& context) {
    if (context.server == nullptr)
        return storeTrust(context.ledger, endorsed, context.now());
    TRY(context.server->run({&storeSignaturesOperation(), endorsed, {.format = Format::Json}}));
    return {};
}

Reply emptyReply() {
    return {documentOf("{}")};
}

} // namespace stillgreen
