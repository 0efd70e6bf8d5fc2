#include "app/decisions/guarding.h"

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

/// The text that an approval is bound to: the folder, the action, the premises and their findings. Each part
/// is prefixed with its length, so that different parts never give the same text.
std::string circumstancesOf(const GuardRequest& request, const CheckResult& checked) {
    std::string text;
    const auto add = [&](std::string_view part) { text += fmt::format("{} {}\n", part.size(), part); };
    add(realPath("."));
    add(std::to_string(request.action.size()));
    std::ranges::for_each(request.action, add);
    for (const Premise& premise : checked.asked)
        add(premise.stored());
    for (const auto& [premise, finding] : checked.findingsAndCauses())
        add(fmt::format("{} {} {}", premise.stored(), nameOf(finding.reason), finding.fingerprint));
    return text;
}

void storeApproval(EntryStore& entries, const Approval& approval, Instant now) {
    entries.add({now, approval});
    entries.audit(AuditEvent::Approval,
                  {{"approval", approval.id},
                   {"stage", nameOf(approval.stage)},
                   {"action", approval.action},
                   {"by", textOrNull(approval.by)}},
                  now);
}

/// Uses up a granted approval, or else finds or makes a pending request. It runs inside the transaction that
/// writes the ruling, so that two guards cannot use the same approval.
Approval approvalFor(EntryStore& entries, const std::string& binding, const Ruling& ruling) {
    const Instant now = ruling.checked.times.asOf;
    const EntryState earlier(entries.about(EventKind::Approval, std::array{binding}));
    for (const Entry* entry : earlier.approvals()) {
        Approval approval = *entry->as<Approval>();
        if (approval.stage == Approval::Stage::Pending)
            return approval;
        if (approval.stage == Approval::Stage::Granted && now <= approval.until) {
            approval.stage = Approval::Stage::Used;
            storeApproval(entries, approval, now);
            return approval;
        }
    }
    Approval request{randomHex(8),
                     binding,
                     Approval::Stage::Pending,
                     ruling.action,
                     repairUtf8(realPath(".")),
                     causesInWords(ruling.checked.causes(), ruling.checked.times)};
    storeApproval(entries, request, now);
    return request;
}

void auditRuling(EntryStore& entries, const Ruling& ruling, Freshness state,
                 const std::vector<std::string>& causes) {
    entries.audit(AuditEvent::Policy,
                  {{"guard", ruling.id},
                   {"action", ruling.action},
                   {"references", json::arrayOf(ruling.checked.asked, storableReference)},
                   {"state", nameOf(state)},
                   {"policy", nameOf(ruling.policy)},
                   {"allowed", ruling.allowed},
                   {"approval", valueOrNull(ruling.approval, &Approval::id)},
                   {"causes", causes}},
                  ruling.checked.times.asOf);
}

/// Checks until the premises are current or the wait is over, and returns the last check. `deadline` becomes
/// the end of that check's budget.
Result<CheckResult> awaitCurrent(const Ledger& ledger, const GuardRequest& request, CheckOptions options,
                                 Deadline& deadline) {
    using namespace std::chrono_literals;
    const Deadline waiting(request.wait);
    for (Duration pause = 50ms; true; pause = std::min<Duration>(2 * pause, 2s)) {
        deadline = Deadline(options.budget);
        Result<CheckResult> checked = examine(Workspace::of(ledger), request.references, options);
        const bool isCurrent = checked && checked->state() == Freshness::Current;
        const bool failsForGood = !checked && checked.error().code != ProblemCode::Storage;
        if (isCurrent || failsForGood || waiting.passed())
            return checked;
        std::this_thread::sleep_for(std::min(pause, waiting.left()));
        options.now = clockNow();
    }
}

void auditEnds(EntryStore& entries, std::span<const ActionEnd> ends) {
    for (const ActionEnd& end : ends)
        entries.audit(AuditEvent::Exit, {{"guard", end.ruling}, {"exitStatus", end.exitStatus}}, end.at);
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
        binding = TRY(proberFor(&ledger, options).signer.sign(circumstancesOf(request, checked)));

    return ledger.until(deadline).writeEntries([&](EntryStore& entries) {
        auditEnds(entries, earlier);
        recordCheck(entries, checked);
        if (needsApproval)
            ruling.approval = approvalFor(entries, binding, ruling);
        ruling.allowed = mayRun(checked.state(), request.policy,
                                ruling.approval && ruling.approval->stage == Approval::Stage::Used);
        auditRuling(entries, ruling, checked.state(), causesInWords(checked.causes(), checked.times));
        if (ruling.allowed)
            entries.audit(AuditEvent::Start, {{"guard", ruling.id}, {"action", ruling.action}},
                          checked.times.asOf);
    });
}

Result<Approval> answerRequest(const Ledger& ledger, const std::string& id, Approval::Stage answer,
                               Instant until, Instant now) {
    TRY(ledger.requireReadable());
    Approval approval;
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        const EntryState entryState(entries.withIdPrefix(id));
        const std::vector<const Entry*> found = entryState.approvals();
        const std::string fault = found.empty() ? "there is no request " : "several requests begin with ";
        if (found.size() != 1)
            throw Refusal({.code = ProblemCode::NotFound,
                           .message = fault + inQuotes(id),
                           .help = "`stillgreen approve` lists the requests that are waiting."});
        approval = *found.front()->as<Approval>();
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

Result<Ruling> rule(const Ledger& ledger, const GuardRequest& request, const CheckOptions& options,
                    std::span<const ActionEnd> earlier) {
    if (request.references.empty())
        return fail(ProblemCode::Usage, "a guard needs at least one premise");
    Ruling ruling{randomHex(8), request.policy, redactedCommand(request.action)};
    if (const Result<void> done = checkAndRecord(ledger, request, options, earlier, ruling); !done) {
        if (done.error().code == ProblemCode::Usage || done.error().code == ProblemCode::NoLedger)
            return fail(done.error());
        ruling.failure = done.error();
        ruling.allowed = false;
        ruling.approval.reset();
    }
    return ruling;
}

Result<void> recordEnds(const Ledger& ledger, std::span<const ActionEnd> ends) {
    return ledger.writeEntries([&](EntryStore& entries) { auditEnds(entries, ends); });
}

Result<void> recordExit(const Ledger& ledger, Ruling& ruling, int exitStatus, Instant now) {
    ruling.exitStatus = exitStatus;
    return recordEnds(ledger, std::array{ActionEnd{ruling.id, exitStatus, now}});
}

Result<void> recordBlock(const Ledger& ledger, const std::vector<std::string>& action,
                         const std::vector<std::string>& causes, Instant now) {
    const Ruling ruling{randomHex(8), Policy::Block, redactedCommand(action), {.times = {now}}};
    return ledger.writeEntries(
        [&](EntryStore& entries) { auditRuling(entries, ruling, Freshness::StaleSource, causes); });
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

Result<Approval> approve(const Ledger& ledger, const std::string& id, Duration validFor, Instant now) {
    return answerRequest(ledger, id, Approval::Stage::Granted, now + validFor, now);
}

Result<Approval> deny(const Ledger& ledger, const std::string& id, Instant now) {
    return answerRequest(ledger, id, Approval::Stage::Denied, never, now);
}

} // namespace stillgreen
