#include "app/decisions/audit_trail.h"
#include "app/decisions/deciding.h"
#include "app/decisions/guarding.h"
#include "app/decisions/operations.h"
#include "app/decisions/reports.h"
#include "app/decisions/served_checks.h"
#include "app/decisions/served_guard.h"
#include "app/decisions/staleness.h"
#include "app/decisions/words.h"
#include "app/operation/client.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/events/event_kinds.h"
#include "core/process/supervisor.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

Parameter premiseReferences(Argument references) {
    return {
        std::move(references),
        "REF",
        "",
        "fact:ID, observation:ID, record:ID, page:PATH, lane:ID, decision:LABEL[@VERSION] or absent:PATH; or "
        "a "
        "bare name, or the start of an id.",
        {"references",
         "Each is fact:ID, observation:ID, record:ID, page:PATH, lane:ID, decision:LABEL or absent:PATH."},
        Presence::Required};
}

Parameter offlineSwitch(const Accessor<CheckFlags>& flags) {
    return {flags.part(&CheckFlags::options).part(&CheckOptions::offline),
            "--offline",
            "",
            "Probe no source. Observations are then unverifiable.",
            {"offline"}};
}

Parameter thisSlotSwitch(const Accessor<CheckFlags>& flags) {
    return {flags.part(&CheckFlags::options).part(&CheckOptions::thisSlot),
            "--this-slot",
            "",
            "A lane holds only if its latest due time was served, and not while that run is owed or going.",
            {"thisSlot"}};
}

int exitStatusOf(Freshness state) {
    if (state == Freshness::Current)
        return exitFine;
    return isStale(state) ? exitAttention : exitUnverified;
}

Result<Workspace> scopedWorkspace(const Context& context, const CheckFlags& flags,
                                  const std::vector<std::string>& files = {}) {
    return TRY(context.workspace(files)).inScope(TRY(context.ledgerIn(flags.scope)).scope());
}

Result<Staleness> findStale(const FindStale& request, const Context& context) {
    if (request.listsAll && !request.since.empty())
        return fail(ProblemCode::Usage, "--all and --since do not go together");
    const Workspace workspace = TRY(scopedWorkspace(context, request.flags, request.files));
    return stalenessOf(workspace, request.flags.optionsIn(context), request.since);
}

Reply showStaleness(const Staleness& staleness, const FindStale& request, const Options& options) {
    constexpr std::size_t alertsForModel = 5;
    StalenessView view{request.listsAll};
    if (options.isForModel && !options.limit)
        view.mostAlerts = alertsForModel;
    return {report(staleness, view), exitStatusOf(staleness.state()), staleness.checked.warnings};
}

Result<Reply> answerStale(const FindStale& request, const Context& context) {
    if (context.server == nullptr || !request.files.empty())
        return answer(Request::of(request, context.options), context);
    FindStale sent = request;
    sent.flags.options.callerFindings = TRY(findingsHere({}, request.flags, context));
    return context.server->run(Request::of(std::move(sent), context.options));
}

Operation staleOperation() {
    return {
        .name = "stale",
        .summary = "List the decisions that no longer hold, by impact.",
        .details = "Exits 1 if one is stale, else 3 if one cannot be verified, else 0.",
        .example = "stillgreen stale\nstillgreen stale --since HEAD --format markdown\nstillgreen stale "
                   "--format dot | dot -Tsvg > stale.svg",
        .parameters = withCheckFlags(
            &FindStale::flags,
            {{&FindStale::files, "FILE", "", "A dump, or a file of foghorn's. By default, the ledger."},
             {&FindStale::since,
              "--since",
              "COMMIT",
              "Only the alerts that began after this commit.",
              {"since", "A commit. Only the alerts that began after it."}},
             {&FindStale::listsAll, "--all", "", "Name the current decisions too."},
             limitKey(),
             offlineSwitch(&FindStale::flags)}),
        .run = answeredBy(answerStale, std::identity()),
        .reach = {Place::Caller, Role::Viewer},
        .extraFormats = {Format::Dot},
        .endpoint = {.name = "check_stale",
                     .route = "GET /v1/stale",
                     .access = Endpoint::Access::Decisions,
                     .description =
                         "How many decisions no longer hold or cannot be verified, and the worst five, with "
                         "what changed and what to do. `limit` asks for more, with all of their causes.",
                     .list = "alerts"}};
}

Result<CheckResult> checkPremises(const CheckPremises& request, const Context& context) {
    if (request.references.empty())
        return fail({ProblemCode::Schema,
                     "expected at least one premise, found an empty list",
                     {.path = "references"}});
    return check(TRY(scopedWorkspace(context, request.flags)), request.references,
                 request.flags.optionsIn(context));
}

Reply showCheck(const CheckResult& checked) {
    return {report(checked), exitStatusOf(checked.state()), checked.warnings};
}

Result<Reply> answerCheck(const CheckPremises& request, const Context& context) {
    if (context.server == nullptr || request.references.empty())
        return answer(Request::of(request, context.options), context);
    CheckPremises sent = request;
    sent.flags.options.callerFindings = TRY(findingsHere(request.references, request.flags, context));
    return context.server->run(Request::of(std::move(sent), context.options));
}

Operation checkOperation() {
    return {.name = "check",
            .summary = "Check that some premises hold now, with all that they rest on.",
            .details = "Exits 0 if they are current, 1 if one is stale, and 3 if one cannot be verified.",
            .example = "stillgreen check decision:deploy-staging lane:backup",
            .parameters =
                withCheckFlags(&CheckPremises::flags,
                               {premiseReferences(&CheckPremises::references),
                                offlineSwitch(&CheckPremises::flags), thisSlotSwitch(&CheckPremises::flags)}),
            .run = answeredBy(answerCheck, std::identity()),
            .reach = {Place::Caller, Role::Viewer},
            .endpoint = {"check_freshness", "GET /v1/freshness", Endpoint::Access::Decisions,
                         "Check some premises, and all that they rest on, just before acting on them. Act "
                         "only if `state` is "
                         "CURRENT."}};
}

Result<CheckResult> requireCurrent(const CheckPremises& request, const Context& context) {
    CheckResult checked = TRY(checkPremises(request, context));
    if (checked.state() == Freshness::Current)
        return checked;
    Problem problem{ProblemCode::PremiseNotCurrent,
                    fmt::format("not every premise is current: {}", nameOf(checked.state()))};
    for (std::string& cause : causesInWords(checked.causes(), checked.times))
        problem.details.push_back({ProblemCode::PremiseNotCurrent, std::move(cause)});
    return fail(std::move(problem));
}

Operation gateOperation() {
    return {.parameters = checkOperation().parameters,
            .run = answeredBy(requireCurrent),
            .reach = onServer(Role::Viewer),
            .endpoint = {"require_freshness", "GET /v1/freshness/gate", Endpoint::Access::Decisions,
                         "As /v1/freshness, but unless every premise is current it answers 409, with the "
                         "causes as the error's details.",
                         false}};
}

Result<int> guardAction(const GuardAction& guard, const Context& context, Terminal& terminal) {
    const GuardRequest& request = guard.request;
    if (request.action.empty())
        return fail(ProblemCode::Usage, "there is no command to guard",
                    "Put it after `--`: stillgreen guard lane:backup -- ./prune.sh");
    const Ledger ledger = TRY(context.ledgerIn(guard.flags.scope));
    const Referee referee(ledger, context);
    ledger.engine().keepConnections(request.wait == Duration::zero());
    Ruling ruling = TRY(referee.rule(request, guard.flags.optionsIn(context)));
    if (!ruling.allowed || (ruling.state() != Freshness::Current && request.policy != Policy::Allow))
        terminal.notePage(report(ruling).page());

    const bool json = context.options.format == Format::Json;
    if (ruling.allowed) {
        const JobEnd end =
            Supervisor([&] {
                ledger.engine().keepConnections(false);
            }).run(request.action, std::nullopt, json ? JobStreams::ErrorOnly : JobStreams::Inherited);
        if (!end.started)
            terminal.note(end.output);
        ruling.exitStatus = end.exitStatus;
        if (const Result<void> recorded =
                referee.recordEnds({{ruling.id, end.exitStatus, end.at, ruling.checked.runId}});
            !recorded)
            terminal.note("warning: the command's end is not in the audit: " + describe(recorded.error()));
    }
    const int status = ruling.exitStatus.value_or(exitBlocked);
    return json ? terminal.show({report(ruling), status}) : status;
}

Operation guardOperation() {
    const Accessor request(&GuardAction::request);
    return {.name = "guard",
            .summary = "Run a command only if its premises hold now.",
            .details = "It exits 75 if it blocks, and otherwise as the command does. With --json, what the "
                       "command\nprints goes to standard error.",
            .example = "stillgreen guard lane:backup -- ./prune-old-backups.sh\nstillgreen guard "
                       "decision:deploy-staging --policy require-approval -- ./deploy.sh staging",
            .parameters = withCheckFlags(
                &GuardAction::flags,
                {premiseReferences(request.part(&GuardRequest::references)),
                 thisSlotSwitch(&GuardAction::flags),
                 {request.part(&GuardRequest::wait), "--wait", "DURATION",
                  "Keep checking for this long, until they hold."},
                 {request.part(&GuardRequest::policy), "--policy", "POLICY",
                  "If they do not: block (the default), replan, require-approval, warn or allow."}}),
            .run = takenOverBy(guardAction),
            .reach = {Place::Caller},
            .program = request.part(&GuardRequest::action),
            .usesClock = true};
}

/// Anybody may list the requests. No grant lets a server's own token answer one, since agents hold it too.
Permission permissionToApprove(const std::any& arguments) {
    if (std::any_cast<const AnswerApproval&>(arguments).id.empty())
        return {Role::Viewer, std::set<Grant>()};
    return {Role::Admin};
}

using ApprovalOrList = std::variant<Approval, Approvals>;

Result<ApprovalOrList> answerApproval(const AnswerApproval& request, const Context& context) {
    if (request.denies && (request.id.empty() || request.validFor))
        return fail(ProblemCode::Usage, "--deny takes a request's ID, and no --for");
    if (request.id.empty())
        return pendingApprovals(Workspace::of(context.ledger));
    const Approval asked = TRY(findApproval(context.ledger, request.id));
    // Only a server's callers have roles. Whoever can write the ledger itself could store any answer.
    if (context.caller.role && asciiLower(asked.askedBy) == asciiLower(context.caller.name))
        return fail(ProblemCode::Forbidden,
                    fmt::format("{} made the request {}, and so cannot answer it", asked.askedBy, asked.id),
                    "Ask another admin.");
    if (request.denies)
        return deny(context.ledger, asked.id, context.now());
    return approve(context.ledger, asked.id, request.validFor.value_or(approvalValidity), context.now());
}

Reply showApprovals(const ApprovalOrList& answer) {
    return {std::visit([](const auto& each) { return report(each); }, answer)};
}

struct TrustObservation {
    std::string id;
    bool dryRun = false;
    bool isConfirmed = false;
};

Result<TrustReview> trustObservation(const TrustObservation& request, const Context& context) {
    TrustReview reviewed = TRY(reviewObservation(context.ledger, request.id));
    if (request.dryRun || reviewed.wasTrusted)
        return reviewed;
    const bool asks = context.caller.confirm && !request.isConfirmed;
    if (asks &&
        !context.caller.confirm(report(reviewed).page(), "read this source in your name from now on?"))
        return reviewed;
    reviewed.observation = TRY(proberFor(&context.ledger, {}).signer.endorsed(reviewed.observation));
    TRY(keepTrust(reviewed.observation, context));
    reviewed.isTrusted = true;
    return reviewed;
}

Reply showTrust(const TrustReview& reviewed) {
    return {report(reviewed), exitAttentionIf(!reviewed.isTrusted)};
}

Operation trustOperation() {
    return {.name = "trust",
            .summary = "Show an observation that somebody else made, and sign it so that it is probed.",
            .details = "Exits 1 if it is left untrusted.",
            .example = "stillgreen trust 4be1c0aa --dry-run\nstillgreen trust 4be1c0aa",
            .parameters = {{&TrustObservation::id,
                            "ID",
                            "",
                            "The observation's id, or the start of that.",
                            {},
                            Presence::Required},
                           {&TrustObservation::dryRun, "--dry-run", "", "Only show it."},
                           {&TrustObservation::isConfirmed, "--yes", "", "Do not ask, even at a terminal."}},
            .run = answeredBy(trustObservation, showTrust),
            .reach = {Place::Caller},
            .usesClock = true};
}

struct ReadAudit {
    bool verifies = false;
    std::string head;
    std::string runId;
};

Result<AuditTrail> readAudit(const ReadAudit& request, const Context& context) {
    if (!request.runId.empty() && (request.verifies || !request.head.empty()))
        return fail(ProblemCode::Usage,
                    "--run-id does not go with --verify or --head, which cover the whole chain");
    AuditTrail trail = TRY(auditOf(Workspace::of(context.ledger), request.head));
    if (!request.runId.empty())
        std::erase_if(trail.entries, [&](const EntryPointer& entry) {
            return detailOf(*entry->as<AuditRecord>(), "runId") != request.runId;
        });
    return trail;
}

Reply showAudit(const AuditTrail& trail, const ReadAudit& request, const Options& options) {
    const bool isWhole = trail.chain.fault.empty();
    if (request.verifies || !request.head.empty())
        return {report(trail), exitAttentionIf(!isWhole)};

    const bool oneDocument = options.format == Format::Json;
    std::string text = oneDocument ? "{\"entries\": [\n" : "";
    for (const EntryPointer& entry : trail.entries)
        text += eventLine(entry) + (oneDocument && entry != trail.entries.back() ? ",\n" : "\n");
    Reply reply{documentOf(oneDocument ? text + "]}\n" : text)};
    if (!isWhole)
        reply.notes.push_back("warning: the audit does not verify: " + trail.chain.fault);
    return reply;
}

Operation auditOperation() {
    return {
        .name = "audit",
        .summary = "Write what was observed, checked, allowed and blocked, as JSON Lines.",
        .details = "With --verify it exits 1 if an entry was edited or is missing.",
        .example = "stillgreen audit | jq 'select(.event == \"policy\")'\nstillgreen audit --verify --head "
                   "\"$(cat /elsewhere/head)\"",
        .parameters = {{&ReadAudit::verifies, "--verify", "", "Check the hash chain, and print its head."},
                       {&ReadAudit::head, "--head", "HASH",
                        "A head that was printed earlier, which the chain must still hold."},
                       runIdOption(&ReadAudit::runId, "Only the entries that were marked with this id.")},
        .run = answeredBy(readAudit, showAudit),
        .reach = onServer(Role::Viewer)};
}

} // namespace

Operation FindStale::operation() {
    Operation operation = staleOperation();
    operation.run = answeredBy(findStale, showStaleness);
    return takingFindings(std::move(operation), "stale_with_findings", Role::Viewer, &FindStale::flags);
}

Operation CheckPremises::operation() {
    Operation operation = checkOperation();
    operation.run = answeredBy(checkPremises, showCheck);
    return takingFindings(std::move(operation), "check_with_findings", Role::Operator, &CheckPremises::flags);
}

Operation AnswerApproval::operation() {
    return {.name = "approve",
            .summary = "Let a blocked command run once, or list those that are waiting.",
            .details = "It holds only for the same arguments, in the same folder, with the same evidence.",
            .example = "stillgreen approve\nstillgreen approve 4be1c0aa --for 5m",
            .parameters =
                {{&AnswerApproval::id, "ID", "", "The request that `guard --policy require-approval` made."},
                 {&AnswerApproval::validFor, "--for", "DURATION", "How long it lasts. By default 15m."},
                 {&AnswerApproval::denies, "--deny", "", "Refuse the request. The command stays blocked."}},
            .run = answeredBy(answerApproval, showApprovals),
            .reach = {Place::Server, Role::Admin, permissionToApprove},
            .usesClock = true};
}

Operations checkOperations() {
    Operations all{staleOperation(),
                   checkOperation(),
                   gateOperation(),
                   guardOperation(),
                   AnswerApproval::operation(),
                   trustOperation(),
                   auditOperation(),
                   FindStale::operation(),
                   CheckPremises::operation()};
    for (const auto served : {servedObservationOperations, servedGuardOperations})
        std::ranges::move(served(), std::back_inserter(all));
    return all;
}

const Operation& operationSentFor(const Operation& operation) {
    // The other operations that a client runs itself need the role that their own rows give.
    return operation.name == "check" ? *Request::of(CheckPremises()).operation : operation;
}

Parameter runIdOption(const Accessor<std::string>& runId, std::string_view help) {
    const auto parse = [runId](Request& request, const std::string& text) -> Result<void> {
        if (text.empty() || text.size() > limits::labelBytes || !isUtf8(text))
            return fail(ProblemCode::Usage,
                        fmt::format("a run id is text in UTF-8, of 1 to {} bytes", limits::labelBytes));
        runId.in(request) = text;
        return {};
    };
    const auto texts = [runId](Request& request) {
        return std::vector(runId.in(request).empty() ? 0 : 1, runId.in(request));
    };
    return {Argument::parsedBy(parse, texts), "--run-id", "ID", help};
}

Parameters withCheckFlags(const Accessor<CheckFlags>& flags, Parameters parameters) {
    const Accessor options = flags.part(&CheckFlags::options);
    parameters.insert(parameters.end(),
                      {scopeOption(flags.part(&CheckFlags::scope)),
                       {options.part(&CheckOptions::budget), "--budget", "DURATION",
                        "The most that all of the checking may take. By default 30s."},
                       {between(1, CheckOptions::maxWorkers, options.part(&CheckOptions::workers)),
                        "--workers", "N", "How many sources are probed at once. By default 8."},
                       runIdOption(options.part(&CheckOptions::runId))});
    return parameters;
}

CheckOptions CheckFlags::optionsIn(const Context& context) const {
    CheckOptions whole = options;
    whole.now = context.now();
    whole.asOf = context.options.fixedInstant();
    whole.zone = context.zone();
    whole.callerRoots = context.caller.roots;
    whole.cancelled = context.caller.cancelled;
    // Any caller's check is audited, but a caller's own findings are stored only if they may write.
    const Caller& caller = context.caller;
    const bool mayWrite =
        !caller.isBelow(Role::Operator) && (!caller.grants || caller.grants->contains(Grant::Decisions));
    whole.mayRecord = mayWrite || !options.callerFindings || options.callerFindings->empty();
    return whole;
}

} // namespace stillgreen
