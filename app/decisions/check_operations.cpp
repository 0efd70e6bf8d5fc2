#include "app/decisions/audit_trail.h"
#include "app/decisions/deciding.h"
#include "app/decisions/guarding.h"
#include "app/decisions/operations.h"
#include "app/decisions/reports.h"
#include "app/decisions/staleness.h"
#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "core/process/supervisor.h"

namespace stillgreen {
namespace {

using Count = Parameter::Count;
using Type = JsonForm::Type;

constexpr Parameter premiseReferences{
    "REF",
    "",
    "fact:ID, observation:ID, record:ID, page:PATH, lane:ID, decision:LABEL[@VERSION] or absent:PATH; or a "
    "bare name, or the start of an id.",
    Count::AtLeastOne,
    {"references", Type::Texts,
     "Each is fact:ID, observation:ID, record:ID, page:PATH, lane:ID, decision:LABEL or absent:PATH."}};
constexpr Parameter offlineSwitch{"--offline",
                                  "",
                                  "Probe no source. Observations are then unverifiable.",
                                  Count::Optional,
                                  {"offline", Type::Flag}};

constexpr Parameter thisSlotSwitch{
    "--this-slot",
    "",
    "A lane holds only if its latest due time was served, and not while that run is owed or going.",
    Count::Optional,
    {"thisSlot", Type::Flag}};

int exitStatusOf(Freshness state) {
    return state == Freshness::Current ? exitFine : isStale(state) ? exitAttention : exitUnverified;
}

Result<int> runStale(const Call& call) {
    if (call.has("--all") && call.has("--since"))
        return fail(ProblemCode::Usage, "--all and --since do not go together");
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const Workspace workspace = TRY(call.scopedWorkspace());
    const Staleness staleness = TRY(stalenessOf(workspace, options, call.text("--since")));
    call.remarkAll(staleness.checked.warnings);
    constexpr std::size_t alertsForModel = 5;
    const bool isBrief = call.via() == "mcp" && !call.has(limitKey.id());
    return call.answer(
        report(staleness, {call.has("--all"), isBrief ? std::optional(alertsForModel) : std::nullopt}),
        exitStatusOf(staleness.state()));
}

Operation staleOperation() {
    return {
        .name = "stale",
        .summary = "List the decisions that no longer hold, by impact.",
        .details = "Exits 1 if one is stale, else 3 if one cannot be verified, else 0.",
        .example = "stillgreen stale\nstillgreen stale --since HEAD --format markdown\nstillgreen stale "
                   "--format dot | dot -Tsvg > stale.svg",
        .parameters = withCheckFlags(
            {{"FILE", "", "A dump, or a file of foghorn's. By default, the ledger.", Count::Any},
             {"--since",
              "COMMIT",
              "Only the alerts that began after this commit.",
              Count::Optional,
              {"since", Type::Text, "A commit. Only the alerts that began after it."}},
             {"--all", "", "Name the current decisions too."},
             limitKey,
             offlineSwitch}),
        .run = runStale,
        .extraFormats = {Format::Dot},
        .endpoint = {.name = "check_stale",
                     .route = "GET /v1/stale",
                     .access = Endpoint::Access::Decisions,
                     .description =
                         "How many decisions no longer hold or cannot be verified, and the worst five, with "
                         "what changed and what to do. `limit` asks for more, with all of their causes.",
                     .list = "alerts"}};
}

Result<int> runCheck(const Call& call) {
    const CheckOptions options = TRY(checkOptionsFrom(call));
    if (!call.has("REF"))
        return fail({ProblemCode::Schema,
                     "expected at least one premise, found an empty list",
                     {.path = "references"}});
    const Workspace workspace = TRY(call.scopedWorkspace());
    const CheckResult checked = TRY(check(workspace, call.list("REF"), options));
    call.remarkAll(checked.warnings);
    return call.answer(report(checked), exitStatusOf(checked.state()));
}

Operation checkOperation() {
    return {.name = "check",
            .summary = "Check that some premises hold now, with all that they rest on.",
            .details = "Exits 0 if they are current, 1 if one is stale, and 3 if one cannot be verified.",
            .example = "stillgreen check decision:deploy-staging lane:backup",
            .parameters = withCheckFlags({premiseReferences, offlineSwitch, thisSlotSwitch}),
            .run = runCheck,
            .endpoint = {"check_freshness", "GET /v1/freshness", Endpoint::Access::Decisions,
                         "Check some premises, and all that they rest on, just before acting on them. Act "
                         "only if `state` is "
                         "CURRENT."}};
}

Result<int> runGuard(const Call& call) {
    if (call.program().empty())
        return fail(ProblemCode::Usage, "there is no command to guard",
                    "Put it after `--`: stillgreen guard lane:backup -- ./prune.sh");
    const GuardRequest request = TRY(guardRequestFrom(call));
    const CheckOptions options = TRY(checkOptionsFrom(call));
    const Ledger ledger = TRY(call.scopedLedger());
    ledger.engine().keepConnections(request.wait == Duration::zero());
    Ruling ruling = TRY(rule(ledger, request, options));
    if (!ruling.allowed || (ruling.state() != Freshness::Current && request.policy != Policy::Allow))
        call.remark(report(ruling).page());

    const bool json = call.format() == Format::Json;
    if (ruling.allowed) {
        const JobEnd end =
            Supervisor([&] {
                ledger.engine().keepConnections(false);
            }).run(call.program(), std::nullopt, json ? JobStreams::ErrorOnly : JobStreams::Inherited);
        if (!end.started)
            call.remark(end.output);
        if (const Result<void> recorded = recordExit(ledger, ruling, end.exitStatus, end.at); !recorded)
            call.remark("warning: the command's end is not in the audit: " + describe(recorded.error()));
    }
    const int status = ruling.exitStatus.value_or(exitBlocked);
    return json ? call.answer(report(ruling), status) : status;
}

Operation guardOperation() {
    return {.name = "guard",
            .summary = "Run a command only if its premises hold now.",
            .details = "It exits 75 if it blocks, and otherwise as the command does. With --json, what the "
                       "command\nprints goes to standard error.",
            .example = "stillgreen guard lane:backup -- ./prune-old-backups.sh\nstillgreen guard "
                       "decision:deploy-staging --policy require-approval -- ./deploy.sh staging",
            .parameters = withCheckFlags(
                {premiseReferences,
                 thisSlotSwitch,
                 {"--wait", "DURATION", "Keep checking for this long, until they hold."},
                 {"--policy", "POLICY",
                  "If they do not: block (the default), replan, require-approval, warn or allow."}}),
            .run = runGuard,
            .takesProgram = true,
            .usesClock = true};
}

Result<int> runApprove(const Call& call) {
    if (call.has("--deny") && (!call.has("ID") || call.has("--for")))
        return fail(ProblemCode::Usage, "--deny takes a request's ID, and no --for");
    if (!call.has("ID")) {
        const Approvals approvals = TRY(pendingApprovals(Workspace::of(call.ledger())));
        return call.answer(report(approvals));
    }
    const Duration validFor = TRY(call.duration("--for")).value_or(approvalValidity);
    const Approval approval =
        TRY(call.has("--deny") ? deny(call.ledger(), call.text("ID"), call.now())
                               : approve(call.ledger(), call.text("ID"), validFor, call.now()));
    return call.answer(report(approval));
}

Operation approveOperation() {
    return {.name = "approve",
            .summary = "Let a blocked command run once, or list those that are waiting.",
            .details = "It holds only for the same arguments, in the same folder, with the same evidence.",
            .example = "stillgreen approve\nstillgreen approve 4be1c0aa --for 5m",
            .parameters = {{"ID", "", "The request that `guard --policy require-approval` made."},
                           {"--for", "DURATION", "How long it lasts. By default 15m."},
                           {"--deny", "", "Refuse the request. The command stays blocked."}},
            .run = runApprove,
            .usesClock = true};
}

bool isConfirmed(const Call& call, const TrustReview& reviewed) {
    return call.has("--yes") || reviewed.wasTrusted ||
           call.confirm(report(reviewed).page(), "read this source in your name from now on?");
}

Result<int> runTrust(const Call& call) {
    TrustReview trusted = TRY(reviewObservation(call.ledger(), call.text("ID")));
    if (!call.has("--dry-run") && isConfirmed(call, trusted))
        trusted = TRY(trust(call.ledger(), trusted, call.now()));
    return call.answer(report(trusted), trusted.isTrusted ? exitFine : exitAttention);
}

Operation trustOperation() {
    return {.name = "trust",
            .summary = "Show an observation that somebody else made, and sign it so that it is probed.",
            .details = "Exits 1 if it is left untrusted.",
            .example = "stillgreen trust 4be1c0aa --dry-run\nstillgreen trust 4be1c0aa",
            .parameters = {{"ID", "", "The observation's id, or the start of that.", Count::Required},
                           {"--dry-run", "", "Only show it."},
                           {"--yes", "", "Do not ask, even at a terminal."}},
            .run = runTrust,
            .usesClock = true};
}

Result<int> runAudit(const Call& call) {
    const AuditTrail trail = TRY(auditOf(Workspace::of(call.ledger()), call.text("--head")));
    const bool isWhole = trail.chain.fault.empty();
    if (call.has("--verify") || call.has("--head"))
        return call.answer(report(trail), isWhole ? exitFine : exitAttention);

    const bool oneDocument = call.format() == Format::Json;
    std::string text = oneDocument ? "{\"entries\": [\n" : "";
    for (const EntryPointer& entry : trail.entries)
        text += eventLine(entry) + (oneDocument && entry != trail.entries.back() ? ",\n" : "\n");
    TRY(call.write(oneDocument ? text + "]}\n" : text));
    if (!isWhole)
        call.remark("warning: the audit does not verify: " + trail.chain.fault);
    return exitFine;
}

Operation auditOperation() {
    return {.name = "audit",
            .summary = "Write what was observed, checked, allowed and blocked, as JSON Lines.",
            .details = "With --verify it exits 1 if an entry was edited or is missing.",
            .example =
                "stillgreen audit | jq 'select(.event == \"policy\")'\nstillgreen audit --verify --head "
                "\"$(cat /elsewhere/head)\"",
            .parameters = {{"--verify", "", "Check the hash chain, and print its head."},
                           {"--head", "HASH",
                            "A head that was printed earlier, which the chain must still hold."}},
            .run = runAudit};
}

} // namespace

Operations checkOperations() {
    return {staleOperation(),   checkOperation(), guardOperation(),
            approveOperation(), trustOperation(), auditOperation()};
}

std::vector<Parameter> withCheckFlags(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {scopeOption,
         {"--budget", "DURATION", "The most that all of the checking may take. By default 30s."},
         {"--workers", "N", "How many sources are probed at once. By default 8."}});
    return parameters;
}

Result<CheckOptions> checkOptionsFrom(const Call& call) {
    CheckOptions options{.now = call.now(),
                         .zone = call.zone(),
                         .offline = call.has("--offline"),
                         .thisSlot = call.has("--this-slot")};
    if (call.isRemote())
        options.callerRoots = call.grantedRoots();
    if (call.text("--as-of") != "now")
        options.asOf = call.asOf();
    options.budget = TRY(call.duration("--budget")).value_or(options.budget);
    options.workers = TRY(call.integer("--workers", 1, CheckOptions::maxWorkers)).value_or(options.workers);
    return options;
}

Result<GuardRequest> guardRequestFrom(const Call& call) {
    GuardRequest request{.references = call.list("REF"), .action = call.program()};
    request.policy = TRY(call.choice("--policy", request.policy));
    request.wait = TRY(call.duration("--wait")).value_or(request.wait);
    return request;
}

} // namespace stillgreen
