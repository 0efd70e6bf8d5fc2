#include "app/decisions/guarding.h"

#include "app/decisions/audit_trail.h"
#include "app/decisions/ledger_premises.h"
#include "app/decisions/words.h"
#include "app/present/phrases.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/redaction.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/json/array.h"
#include "core/ledger/entry_store.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <thread>

namespace stillgreen {
namespace {

/// Adds a part to a text that is to be signed. It is prefixed with its length, so that different parts never
/// give the same text.
void addPart(std::string& text, std::string_view part) {
    text += fmt::format("{} {}\n", part.size(), part);
}

std::string folderAndArgumentsOf(const GuardRequest& request) {
    std::string text;
    addPart(text, realPath("."));
    addPart(text, std::to_string(request.action.size()));
    for (const std::string& argument : request.action)
        addPart(text, argument);
    if (!request.actionState.empty())
        addPart(text, request.actionState);
    return text;
}

/// What an approval is bound to: the folder, the action, the premises and their findings. On a server it is
/// bound to who asks as well, so that nobody else can reuse their request or use up their approval.
Result<std::string> bindingOf(const Ledger& ledger, const GuardRequest& request, const CheckResult& checked,
                              const CheckOptions& options) {
    std::string evidence;
    for (const Premise& premise : checked.asked)
        addPart(evidence, premise.stored());
    for (const auto& [premise, finding] : checked.findingsAndCauses())
        addPart(evidence,
                fmt::format("{} {} {}", premise.stored(), nameOf(finding.reason), finding.fingerprint));
    if (!request.remote)
        return proberFor(&ledger, options).signer.sign(folderAndArgumentsOf(request) + evidence);
    // The servers of one ledger share no key. The caller's signature keeps the arguments from being guessed.
    std::string asked;
    for (const std::string& part :
         {ledger.actor(), request.remote->command, request.remote->folder, request.remote->signature})
        addPart(asked, part);
    return sha256(asked + evidence);
}

std::string commandOf(const GuardRequest& request) {
    return request.remote ? request.remote->command : redactedCommand(request.action);
}

/// The details of an audit entry about an action. A server adds whose action it is.
Json withCaller(Json details, const Ledger& ledger, const GuardRequest& request) {
    if (request.remote)
        details["by"] = ledger.actor();
    return details;
}

void storeApproval(EntryStore& entries, const Approval& approval, Instant now,
                   const std::string& runId = {}) {
    entries.add({now, approval});
    entries.audit(AuditEvent::Approval,
                  withRunId({{"approval", approval.id},
                             {"stage", nameOf(approval.stage)},
                             {"action", approval.action},
                             {"by", textOrNull(approval.by)}},
                            runId),
                  now);
}

/// Uses up a granted approval, or else finds or makes a pending request. It runs inside the transaction that
/// writes the ruling, so that two guards cannot use the same approval.
Approval approvalFor(EntryStore& entries, const std::string& binding, const GuardRequest& request,
                     const Ruling& ruling) {
    const Instant now = ruling.checked.times.asOf;
    const EntryState earlier(entries.about(EventKind::Approval, std::array{binding}));
    for (const Entry* entry : earlier.approvals()) {
        Approval approval = *entry->as<Approval>();
        if (approval.stage == Approval::Stage::Pending)
            return approval;
        if (approval.stage == Approval::Stage::Granted && now <= approval.until) {
            approval.stage = Approval::Stage::Used;
            storeApproval(entries, approval, now, ruling.checked.runId);
            return approval;
        }
    }
    Approval asked{randomHex(8),
                   binding,
                   Approval::Stage::Pending,
                   ruling.action,
                   request.remote ? request.remote->folder : repairUtf8(realPath(".")),
                   causesInWords(ruling.checked.causes(), ruling.checked.times)};
    storeApproval(entries, asked, now, ruling.checked.runId);
    return asked;
}

Json rulingDetails(const Ruling& ruling, Freshness state, const std::vector<std::string>& causes) {
    return {{"guard", ruling.id},
            {"action", ruling.action},
            {"references", json::arrayOf(ruling.checked.asked, storableReference)},
            {"state", nameOf(state)},
            {"policy", nameOf(ruling.policy)},
            {"allowed", ruling.allowed},
            {"approval", valueOrNull(ruling.approval, &Approval::id)},
            {"causes", causes}};
}

/// Whether the ledger, or the server that has it, may only be away for a while.
bool mayPass(const Problem& problem) {
    return problem.code == ProblemCode::Storage || problem.code == ProblemCode::Io;
}

void auditEnds(EntryStore& entries, std::span<const ActionEnd> ends) {
    for (const ActionEnd& end : ends)
        entries.audit(AuditEvent::Exit,
                      withRunId({{"guard", end.ruling}, {"exitStatus", end.exitStatus}}, end.runId), end.at);
}

/// The latest start or exit in the audit for each of `rulings` that has one. It reads back from the newest
/// entry only as far as it has to.
std::map<std::string, AuditRecord> latestStepsOf(EntryStore& entries, const std::set<std::string>& rulings) {
    std::map<std::string, AuditRecord> steps;
    for (std::size_t count = 16; true; count *= 8) {
        const std::vector<EntryPointer> newest = entries.last(EventKind::Audit, count);
        for (const EntryPointer& entry : newest) {
            const AuditRecord& record = *entry->as<AuditRecord>();
            if (record.event != AuditEvent::Start && record.event != AuditEvent::Exit)
                continue;
            if (std::string ruling = detailOf(record, "guard"); rulings.contains(ruling))
                steps[std::move(ruling)] = record;
        }
        if (steps.size() == rulings.size() || newest.size() < count)
            return steps;
    }
}

Result<void> checkAndRecord(const Ledger& ledger, const GuardRequest& request, const CheckOptions& options,
                            std::span<const ActionEnd> earlier, Ruling& ruling) {
    Deadline deadline;
    ruling.checked = TRY(awaitCurrent(ledger, request, options, deadline));
    const CheckResult& checked = ruling.checked;
    const bool needsApproval =
        request.policy == Policy::RequireApproval && checked.state() != Freshness::Current;
    std::string binding;
    if (needsApproval)
        binding = TRY(bindingOf(ledger, request, checked, options));

    return ledger.until(deadline).writeEntries([&](EntryStore& entries) {
        auditEnds(entries, earlier);
        recordCheck(entries, checked);
        if (needsApproval)
            ruling.approval = approvalFor(entries, binding, request, ruling);
        ruling.allowed = mayRun(checked.state(), request.policy,
                                ruling.approval && ruling.approval->stage == Approval::Stage::Used);
        const auto audit = [&](AuditEvent event, Json details) {
            entries.audit(event, withCaller(withRunId(std::move(details), checked.runId), ledger, request),
                          checked.times.asOf);
        };
        audit(AuditEvent::Policy,
              rulingDetails(ruling, checked.state(), causesInWords(checked.causes(), checked.times)));
        if (ruling.allowed)
            audit(AuditEvent::Start, {{"guard", ruling.id}, {"action", ruling.action}});
    });
}

Approval approvalIn(EntryStore& entries, const std::string& id) {
    const EntryState entryState(entries.withIdPrefix(id));
    const std::vector<const Entry*> found = entryState.approvals();
    const std::string fault = found.empty() ? "there is no request " : "several requests begin with ";
    if (found.size() != 1)
        throw Refusal({.code = ProblemCode::NotFound,
                       .message = fault + inQuotes(id),
                       .help = "`stillgreen approve` lists the requests that are waiting."});
    return *found.front()->as<Approval>();
}

Result<Approval> answerRequest(const Ledger& ledger, const std::string& id, Approval::Stage answer,
                               Instant until, Instant now) {
    TRY(ledger.requireReadable());
    Approval approval;
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        approval = approvalIn(entries, id);
        if (approval.stage != Approval::Stage::Pending)
            throw Refusal({.message = fmt::format("the request {} has been {} already", approval.id,
                                                  nameOf(approval.stage)),
                           .help = "An approval is for one run. Run the guard again to ask for another."});
        approval.stage = answer;
        approval.by = ledger.actor().empty() ? userName() : ledger.actor();
        approval.until = until;
        storeApproval(entries, approval, now);
    }));
    return approval;
}

} // namespace

Freshness Ruling::state() const {
    if (failure)
        return Freshness::Unverifiable;
    return served ? served->state : checked.state();
}

Result<Ruling> Ruling::blockedBy(Problem problem) && {
    if (problem.code == ProblemCode::Usage || problem.code == ProblemCode::NoLedger)
        return fail(std::move(problem));
    failure = std::move(problem);
    allowed = false;
    approval.reset();
    return std::move(*this);
}

Result<RemoteAction> remoteActionOf(const GuardRequest& request) {
    RemoteAction action{commandOf(request)};
    if (request.policy == Policy::RequireApproval) {
        action.folder = repairUtf8(realPath("."));
        action.signature = TRY(probes::Signer().sign(folderAndArgumentsOf(request)));
    }
    return action;
}

Result<CheckResult> awaitCurrent(const Ledger& ledger, const GuardRequest& request, CheckOptions options,
                                 Deadline& deadline) {
    using namespace std::chrono_literals;
    const Deadline waiting(request.wait - request.waited);
    while (true) {
        deadline = Deadline(options.budget);
        Result<CheckResult> checked = examine(Workspace::of(ledger), request.references, options);
        const bool isCurrent = checked && checked->state() == Freshness::Current;
        const bool failsForGood = !checked && !mayPass(checked.error());
        if (isCurrent || failsForGood || waiting.passed())
            return checked;
        // Each pause is as long as the wait so far, so the pauses double.
        const Duration pause = std::clamp<Duration>(request.wait - waiting.left(), 50ms, 2s);
        std::this_thread::sleep_for(std::min(pause, waiting.left()));
        options.now = clockNow();
    }
}

Result<Ruling> rule(const Ledger& ledger, const GuardRequest& request, const CheckOptions& options,
                    std::span<const ActionEnd> earlier) {
    if (request.references.empty())
        return fail(ProblemCode::Usage, "a guard needs at least one premise");
    Ruling ruling{randomHex(8), request.policy, commandOf(request)};
    if (const Result<void> done = checkAndRecord(ledger, request, options, earlier, ruling); !done)
        return std::move(ruling).blockedBy(done.error());
    return ruling;
}

Result<void> recordEnds(const Ledger& ledger, std::span<const ActionEnd> ends) {
    return ledger.writeEntries([&](EntryStore& entries) { auditEnds(entries, ends); });
}

Result<void> recordRemoteEnds(const Ledger& ledger, std::span<const ActionEnd> ends) {
    std::set<std::string> rulings;
    for (const ActionEnd& end : ends)
        rulings.insert(end.ruling);
    Result<void> outcome;
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        std::map<std::string, AuditRecord> steps = latestStepsOf(entries, rulings);
        for (const ActionEnd& end : ends) {
            AuditRecord& step = steps[end.ruling];
            // A client repeats an end if it has missed the answer.
            if (step.event == AuditEvent::Exit)
                continue;
            if (step.event == AuditEvent::Start && detailOf(step, "by") == ledger.actor()) {
                auditEnds(entries,
                          std::array{ActionEnd{end.ruling, end.exitStatus, end.at, detailOf(step, "runId")}});
                step.event = AuditEvent::Exit;
            } else {
                outcome = fail(ProblemCode::NotFound,
                               "no action of yours was allowed by the ruling " + inQuotes(end.ruling));
            }
        }
    }));
    return outcome;
}

Result<void> recordExit(const Ledger& ledger, Ruling& ruling, int exitStatus, Instant now) {
    ruling.exitStatus = exitStatus;
    return recordEnds(ledger, std::array{ActionEnd{ruling.id, exitStatus, now, ruling.checked.runId}});
}

Result<void> recordBlock(const Ledger& ledger, const GuardRequest& request,
                         const std::vector<std::string>& causes, Instant now) {
    const Ruling ruling{randomHex(8), Policy::Block, commandOf(request)};
    const Json details = withCaller(rulingDetails(ruling, Freshness::StaleSource, causes), ledger, request);
    return ledger.writeEntries([&](EntryStore& entries) { entries.audit(AuditEvent::Policy, details, now); });
}

Result<Approvals> pendingApprovals(const Workspace& workspace) {
    const EntryState entryState(
        TRY(workspace.entries([](EntryStore& entries) { return entries.ofKinds({EventKind::Approval}); })));
    Approvals approvals;
    for (const Entry* entry : entryState.approvals())
        if (entry->as<Approval>()->stage == Approval::Stage::Pending)
            approvals.pending.push_back(*entry);
    return approvals;
}

Result<Approval> findApproval(const Ledger& ledger, const std::string& id) {
    Approval approval;
    TRY(ledger.readEntries([&](EntryStore& entries) { approval = approvalIn(entries, id); }));
    return approval;
}

Result<Approval> approve(const Ledger& ledger, const std::string& id, Duration validFor, Instant now) {
    return answerRequest(ledger, id, Approval::Stage::Granted, now + validFor, now);
}

Result<Approval> deny(const Ledger& ledger, const std::string& id, Instant now) {
    return answerRequest(ledger, id, Approval::Stage::Denied, never, now);
}

} // namespace stillgreen
