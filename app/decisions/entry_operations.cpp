#include "app/decisions/commits.h"
#include "app/decisions/deciding.h"
#include "app/decisions/facts.h"
#include "app/decisions/operations.h"
#include "app/decisions/reports.h"
#include "app/decisions/served_checks.h"
#include "app/operation/client.h"
#include "core/base/text.h"
#include "core/probes/definitions.h"

#include <limits>

namespace stillgreen {
namespace {

constexpr auto probeNames = nameList("file", "git", "http", "postgres", "mcp");

constexpr std::int64_t noLimit = std::numeric_limits<int>::max();

/// A limit in JSON is brought into range, since models guess at them.
std::size_t boundedLimit(std::int64_t asked) {
    return std::clamp<std::int64_t>(asked, 1, noLimit);
}

Result<StoredEntry> recordFact(const Fact& fact, const Context& context) {
    return addFact(context.ledger, fact, context.now());
}

/// A reference that names its kind needs what making a premise of that kind needs.
template <Grant ownGrant>
Permission permissionToWithdraw(const std::any& arguments) {
    const std::string& reference = std::any_cast<const Withdraw&>(arguments).reference;
    if (reference.starts_with("observation:"))
        return {Role::Editor, std::set{Grant::Observations}};
    if (reference.starts_with("fact:"))
        return {Role::Operator, std::set{Grant::Facts}};
    return {Role::Operator, std::set{reference.starts_with("decision:") ? Grant::Decisions : ownGrant}};
}

template <PremiseKind kind>
Result<StoredEntry> withdrawPremise(const Withdraw& request, const Context& context) {
    std::string reference = request.reference;
    if (const Premise named = Premise::fromReference(request.id); reference.empty())
        reference = named.kind == kind ? request.id : Premise{kind, named.id}.reference();
    return withdraw(TRY(context.ledgerIn(request.scope)), reference, kind, context.now());
}

struct ListFacts {
    std::string subject;
    std::string predicate;
    std::int64_t limit = noLimit;
};

Result<FactList> findFacts(const ListFacts& request, const Context& context) {
    return listFacts(TRY(context.workspace()), request.subject, request.predicate, context.options.asOf,
                     boundedLimit(request.limit));
}

Reply showFacts(const FactList& facts, const ListFacts& /*request*/, const Options& options) {
    return {report(facts).dated(options.asOf.value_or(options.now()), never)};
}

Operation factAddOperation() {
    return {
        .name = "fact add",
        .summary = "Record a fact. It replaces the other values of its subject and predicate.",
        .example = "stillgreen fact add orders-db version 15 --confidence 0.9",
        .parameters = {{&Fact::subject, "SUBJECT", "", "What it is about.", {"subject"}, Presence::Required},
                       {&Fact::predicate,
                        "PREDICATE",
                        "",
                        "Which property of that.",
                        {"predicate"},
                        Presence::Required},
                       {&Fact::object,
                        "OBJECT",
                        "",
                        "The value. Put `--` first if it begins with a dash.",
                        {"object", "The value."},
                        Presence::Required},
                       {&Fact::confidence,
                        "--confidence",
                        "0..1",
                        "How far it is relied on, which weighs its alerts. By default 1.",
                        {"confidence", "From 0 to 1. By default 1."}},
                       {&Fact::also, "--also", "", "Keep the other values too.", {"also"}}},
        .run = answeredBy(recordFact),
        .reach = onServer(Role::Operator),
        .usesClock = true,
        .endpoint = {.name = "record_fact",
                     .route = "POST /v1/facts",
                     .access = Endpoint::Access::Writes,
                     .description =
                         "Record a fact. It replaces the other values of its subject and predicate, and what "
                         "rested on those "
                         "becomes stale.",
                     .grant = Grant::Facts,
                     .destroys = true}};
}

Operation factRetractOperation() {
    return {.name = "fact retract",
            .summary = "Say that a fact no longer holds.",
            .example = "stillgreen fact retract 69dbc0d1",
            .parameters =
                {{&Withdraw::reference, "ID", "", "Its id, or the start of that.", {}, Presence::Required},
                 {&Withdraw::id, "", "", "Its id, or the start of that.", {"id"}, Presence::Required}},
            .run = answeredBy(withdrawPremise<PremiseKind::Fact>),
            .reach = {Place::Server, Role::Operator, permissionToWithdraw<Grant::Facts>},
            .usesClock = true,
            .endpoint = {.name = "retract_fact",
                         .route = "DELETE /v1/facts/{id}",
                         .access = Endpoint::Access::Writes,
                         .description = "Say that a fact no longer holds.",
                         .grant = Grant::Facts,
                         .destroys = true}};
}

Operation factListOperation() {
    return {.name = "fact list",
            .summary = "List the live facts.",
            .example = "stillgreen fact list orders-db",
            .parameters = {{&ListFacts::subject, "SUBJECT", "", "Only those about this.", {"subject"}},
                           {&ListFacts::predicate, "PREDICATE", "", "Only this property.", {"predicate"}},
                           {&ListFacts::limit, "", "", "At most this many.", {"limit"}},
                           asOfKey()},
            .run = answeredBy(findFacts, showFacts),
            .reach = onServer(Role::Viewer),
            .endpoint = {"list_facts", "GET /v1/facts", Endpoint::Access::Decisions,
                         "The live facts, oldest first."}};
}

Result<probes::Prober::Observed> observeSource(const ObserveSource& request, const Context& context) {
    ProbeDefinition definition = request.definition;
    definition.maxBytes = request.maxBytes.value_or(std::max(definition.maxBytes, definition.maxFileBytes));
    probes::Prober::Observed observed =
        TRY(readToObserve(context.ledger, std::move(definition), request.flags.optionsIn(context)));
    TRY(keepObservation(observed.observation, request.flags.options.runId, context));
    return observed;
}

Reply showObservation(const probes::Prober::Observed& observed, const ObserveSource& request,
                      const Options& options) {
    Reply reply{report(observed, request.printsBytes)};
    if (request.printsBytes && options.format != Format::Json)
        reply.report.document = documentOf(observed.bytes).document;
    return reply;
}

/// Adds the flags that bound a probe's time and size.
Parameters withProbeLimits(const Accessor<ProbeDefinition>& probe, Parameters parameters) {
    parameters.insert(
        parameters.end(),
        {{probe.part(&ProbeDefinition::timeout), "--timeout", "DURATION", "For each reading. By default 5s."},
         {between(0, limits::fileBytes, probe.part(&ProbeDefinition::maxFileBytes)), "--max-file-bytes", "N",
          "Of one file or answer. By default 16 MiB."},
         {between(0, std::numeric_limits<std::int64_t>::max(), &ObserveSource::maxBytes), "--max-bytes", "N",
          "Of a folder. By default 64 MiB."},
         {between(0, noLimit, probe.part(&ProbeDefinition::maxEntries)), "--max-entries", "N",
          "Of a folder. By default 10000."}});
    return parameters;
}

Parameters observeParameters() {
    const Accessor probe(&ObserveSource::definition);
    return {
        {probe.part(&ProbeDefinition::probe),
         "PROBE",
         "",
         "file, git, http, postgres or mcp.",
         {"probe", "The kind of source.", false, probeNames},
         Presence::Required},
        {probe.part(&ProbeDefinition::target),
         "TARGET",
         "",
         "A path, a URL, or a name in config.yaml.",
         {"target", "A path, a URL, or the name of a connection or a server."},
         Presence::Required},
        {&ObserveSource::printsBytes,
         "--print",
         "",
         "Write the very bytes that were fingerprinted.",
         {"print", "Return the very text that was fingerprinted, as `content`."}},
        {probe.part(&ProbeDefinition::select),
         "--select",
         "POINTER",
         "Compare only this part of a JSON source. May be repeated.",
         {"select", "JSON pointers. Only these parts are compared."}},
        {probe.part(&ProbeDefinition::version),
         "--version",
         "POINTER|HEADER",
         "Compare only this one value.",
         {"version", "One JSON pointer or header to compare."}},
        {probe.part(&ProbeDefinition::maxAge),
         "--max-age",
         "DURATION",
         "It is stale after this long, even if unchanged.",
         {"maxAge", "Such as 10m. It is stale after this long, even if unchanged."}},
        {probe.part(&ProbeDefinition::by), "--by", "NAME",
         "Probe nothing: this person vouches for it, with --until."},
        {probe.part(&ProbeDefinition::until), "--until", "TIME", "When that ends."},
        {probe.part(&ProbeDefinition::strategy), "--strategy", "NAME",
         "exact, fingerprint, version, ttl, attestation or unverifiable. The options imply all but the "
         "last."},
        {probe.part(&ProbeDefinition::root), "--root", "DIR",
         "Files: follow links only inside it. By default the working folder, if that holds the target."},
        {probe.part(&ProbeDefinition::ignore),
         "--ignore",
         "GLOB",
         "Files and Git: leave out what matches. May be repeated.",
         {"ignore", "For file and git: globs to leave out."}},
        {probe.part(&ProbeDefinition::absent),
         "--absent",
         "",
         "Files: it holds while nothing is at the path.",
         {"absent"}},
        {probe.part(&ProbeDefinition::ref),
         "--ref",
         "REF",
         "Git: read this branch or tag, and not the working tree.",
         {"ref"}},
        {probe.part(&ProbeDefinition::query), "--query", "SQL", "PostgreSQL: one SELECT."},
        {probe.part(&ProbeDefinition::parameters),
         "--param",
         "VALUE",
         "PostgreSQL: for $1, $2 and so on. May be repeated.",
         {"parameters", "For postgres: the query's."}},
        {probe.part(&ProbeDefinition::ordered),
         "--ordered",
         "",
         "PostgreSQL: the order of the rows counts.",
         {"ordered"}},
        {probe.part(&ProbeDefinition::resource), "--resource", "URI", "MCP: read this resource."},
        {probe.part(&ProbeDefinition::tool), "--tool", "NAME",
         "MCP: call this tool, which has to be marked read-only."},
        {probe.part(&ProbeDefinition::arguments), "--arguments", "JSON", "MCP: the tool's."},
        {probe.part(&ProbeDefinition::named),
         "--named",
         "NAME",
         "PostgreSQL and MCP: a query or a call from config.yaml.",
         {"named"}},
        runIdOption(Accessor(&ObserveSource::flags).part(&CheckFlags::options).part(&CheckOptions::runId))};
}

Operation observeOperation() {
    return {
        .name = "observe",
        .summary = "Read a source and keep its fingerprint, for a later check to compare.",
        .details =
            "Connections and servers are named in ~/.config/stillgreen/config.yaml, like this:\n"
            "  probes: {postgres: {billing: {env: BILLING_URL}}, mcp: {docs: {command: [docs-server]}}}",
        .example =
            "stillgreen observe file deploy.env --print\nstillgreen observe git infra/firewall\nstillgreen "
            "observe http https://example.com/quote --select /price --max-age 10m\n"
            "stillgreen observe postgres billing --query 'SELECT frozen FROM accounts WHERE id = $1' --param "
            "7\nstillgreen observe mcp docs --resource policy://refunds",
        .parameters = withProbeLimits(&ObserveSource::definition, observeParameters()),
        .run = answeredBy(observeSource, showObservation),
        .reach = {Place::Caller, Role::Editor},
        .usesClock = true,
        .endpoint = {.name = "observe",
                     .route = "POST /v1/observations",
                     .access = Endpoint::Access::Writes,
                     .description = "Read a source and keep its fingerprint, to use as the premise "
                                    "observation:ID. Only the roots, "
                                    "origins, queries and calls that the user has allowed.",
                     .grant = Grant::Observations,
                     .untrusted = "content"}};
}

/// A decision that makes an observation needs the role that `observe` does.
Permission permissionToDecide(const std::any& arguments) {
    const DecisionRequest& decision = std::any_cast<const Decide&>(arguments).decision;
    const bool observes = !decision.observations.empty() ||
                          std::ranges::any_of(decision.references, [](const std::string& reference) {
                              return probes::definitionOnTheSpot(reference).has_value();
                          });
    return {observes ? Role::Editor : Role::Operator, std::set{Grant::Decisions}};
}

Result<StoredEntry> recordDecision(const Decide& request, const Context& context) {
    return decide(TRY(context.ledgerIn(request.flags.scope)), request.decision,
                  request.flags.optionsIn(context));
}

Result<Reply> answerDecide(const Decide& request, const Context& context) {
    if (context.server == nullptr)
        return answer(Request::of(request, context.options), context);
    PreparedDecision prepared = TRY(prepareDecision(TRY(context.ledgerIn(request.flags.scope)),
                                                    request.decision, request.flags.optionsIn(context)));
    Decide sent{std::move(prepared.request), request.flags};
    sent.flags.options.callerFindings = prepared.checked.forServer();
    return context.server->run(Request::of(std::move(sent), context.options));
}

Operation decideOperation() {
    const Accessor decision(&Decide::decision);
    return {
        .name = "decide",
        .summary = "Record a decision and what it rests on.",
        .details = "Every premise has to hold now. Deciding again under a label replaces that decision.",
        .example = "stillgreen decide deploy-staging 'Config says staging' --on file:deploy.env --on "
                   "lane:nightly-export",
        .parameters = withCheckFlags(
            &Decide::flags,
            {{decision.part(&DecisionRequest::label),
              "LABEL",
              "",
              "A short name for it.",
              {"label"},
              Presence::Required},
             {decision.part(&DecisionRequest::content),
              "CONTENT",
              "",
              "What was decided, and why.",
              {"content"},
              Presence::Required},
             {decision.part(&DecisionRequest::references),
              "--on",
              "REF",
              "A premise, as for `check`; or file:PATH, git:PATH or a URL, to observe now. May be repeated.",
              {"premises",
               "Each is fact:ID, observation:ID, record:ID, page:PATH, lane:ID or decision:LABEL; or "
               "file:PATH, git:PATH, absent:PATH or a URL, to observe now.",
               true}},
             {decision.part(&DecisionRequest::lasts),
              "--for",
              "DURATION",
              "Retire it by itself after this long.",
              {"for"}}}),
        .run = answeredBy(answerDecide, std::identity()),
        .reach = {Place::Caller, Role::Operator, permissionToDecide},
        .usesClock = true,
        .endpoint = {.name = "record_decision",
                     .route = "POST /v1/decisions",
                     .access = Endpoint::Access::Writes,
                     .description = "Record a decision and what it rests on. Every premise has to hold now. "
                                    "It replaces any decision "
                                    "with that label.",
                     .grant = Grant::Decisions,
                     .destroys = true}};
}

Operation retireOperation() {
    return {.name = "retire",
            .summary = "End a decision, or retract an observation.",
            .details = "Whatever rests on it becomes stale.",
            .example = "stillgreen retire deploy-staging\nstillgreen retire observation:4be1c0aa",
            .parameters = {{&Withdraw::reference,
                            "LABEL",
                            "",
                            "A decision's label, or observation:ID.",
                            {},
                            Presence::Required},
                           {&Withdraw::id, "", "", "The decision's label.", {"label"}, Presence::Required},
                           scopeOption(&Withdraw::scope)},
            .run = answeredBy(withdrawPremise<PremiseKind::Decision>),
            .reach = {Place::Server, Role::Operator, permissionToWithdraw<Grant::Decisions>},
            .usesClock = true,
            .endpoint = {.name = "retire_decision",
                         .route = "DELETE /v1/decisions/{label}",
                         .access = Endpoint::Access::Writes,
                         .description = "End a decision. Whatever rests on it becomes stale.",
                         .grant = Grant::Decisions,
                         .destroys = true}};
}

struct MakeCommit {
    std::string message;
};

Result<Entry> makeCommit(const MakeCommit& request, const Context& context) {
    return commit(context.ledger, request.message, context.now());
}

struct ListCommits {
    std::int64_t limit = noLimit;
};

Result<CommitLog> listCommits(const ListCommits& request, const Context& context) {
    return commitLog(TRY(context.workspace()), boundedLimit(request.limit));
}

struct ListChanges {
    std::string from;
    std::string to;
    std::string scope;
};

Result<Changes> listChanges(const ListChanges& request, const Context& context) {
    return changesBetween(Workspace::of(TRY(context.ledgerIn(request.scope))), request.from, request.to);
}

Operation commitOperation() {
    return {.name = "commit",
            .summary = "Name the changes to facts and decisions since the last commit.",
            .details = "Changes take effect at once. A commit is a bookmark, and clears no alert.",
            .example = "stillgreen commit -m 'Evening handover'",
            .parameters = {{&MakeCommit::message,
                            "-m,--message",
                            "TEXT",
                            "What they are.",
                            {"message"},
                            Presence::Required}},
            .run = answeredBy(makeCommit, [](const Entry& made) { return Reply{commitReport(made)}; }),
            .reach = onServer(Role::Operator),
            .usesClock = true,
            .endpoint = {.name = "commit",
                         .route = "POST /v1/commits",
                         .access = Endpoint::Access::Writes,
                         .description = "Name the changes to facts and decisions since the last commit.",
                         .grant = Grant::Decisions}};
}

Operation logOperation() {
    return {.name = "log",
            .summary = "List the commits, newest first.",
            .example = "stillgreen log --limit 10",
            .parameters = {{between(1, noLimit, &ListCommits::limit), "--limit", "N",
                            "How many. By default, all."},
                           {&ListCommits::limit, "", "", "How many. By default, all.", {"limit"}}},
            .run = answeredBy(listCommits),
            .reach = onServer(Role::Viewer),
            .endpoint = {"list_commits", "GET /v1/commits", Endpoint::Access::Decisions,
                         "The commits, newest first.", false}};
}

Operation changesOperation() {
    return {.name = "changes",
            .summary = "Show the facts and decisions that were added and removed.",
            .example = "stillgreen changes\nstillgreen changes HEAD~1 HEAD",
            .parameters = {{&ListChanges::from, "FROM", "",
                            "A commit: the start of its id, HEAD or HEAD~N. By default, the last."},
                           {&ListChanges::to, "TO", "", "Another. By default, the present."},
                           scopeOption(&ListChanges::scope)},
            .run = answeredBy(listChanges),
            .reach = onServer(Role::Viewer)};
}

} // namespace

Operation Decide::operation() {
    Operation operation = decideOperation();
    operation.run = answeredBy(recordDecision);
    operation.parameters.push_back(
        observationsParameter(Accessor(&Decide::decision).part(&DecisionRequest::observations)));
    return takingFindings(std::move(operation), "decide_with_findings", Role::Operator, &Decide::flags);
}

Operation Withdraw::operation() {
    return retireOperation();
}

Operations entryOperations() {
    return {factAddOperation(), factRetractOperation(), factListOperation(), observeOperation(),
            decideOperation(),  retireOperation(),      commitOperation(),   logOperation(),
            changesOperation(), Decide::operation()};
}

} // namespace stillgreen
