#include "app/decisions/audit_trail.h"

#include "core/ledger/entry_store.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {
namespace {

using json::Value;

GuardedAction actionIn(const Entry& entry, const Value& details) {
    const auto texts = [&](std::string_view key) { return details.at(key).list(&Value::string); };
    return {.number = entry.as<AuditRecord>()->number,
            .at = entry.at,
            .action = std::string(details.textAt("action")),
            .references = texts("references"),
            .state = details.at("state").string(),
            .policy = details.at("policy").string(),
            .allowed = details.flagAt("allowed"),
            .approval = std::string(details.textAt("approval")),
            .causes = texts("causes"),
            .hash = entry.as<AuditRecord>()->hash};
}

} // namespace

Json withRunId(Json details, const std::string& runId) {
    if (!runId.empty())
        details["runId"] = runId;
    return details;
}

std::string detailOf(const AuditRecord& record, std::string_view key) {
    json::Document document;
    orRefuse(document.parsePart(record.details));
    return std::string(document.root().textAt(key));
}

Result<AuditTrail> auditOf(const Workspace& workspace, std::string_view knownHead) {
    AuditTrail trail;
    std::size_t unreadable = 0;
    trail.entries = TRY(workspace.entries(
        [&](EntryStore& entries) { return entries.readableOfKind(EventKind::Audit, unreadable); }));
    std::erase_if(trail.entries,
                  [](const EntryPointer& entry) { return entry->as<AuditRecord>() == nullptr; });
    trail.chain = verifyChain(trail.entries, knownHead);
    if (unreadable > 0)
        trail.chain.fault = fmt::format("{} of its entries cannot be read", unreadable);
    return trail;
}

std::vector<GuardedAction> guardedActionsIn(const AuditTrail& trail) {
    std::vector<GuardedAction> actions;
    std::map<std::string, std::size_t, std::less<>> positions;
    std::map<std::string, ApprovalAnswer> answers;
    json::Document document;
    for (const EntryPointer& entry : trail.entries) {
        const AuditRecord& record = *entry->as<AuditRecord>();
        const bool isOfGuard = record.event == AuditEvent::Policy || record.event == AuditEvent::Exit ||
                               record.event == AuditEvent::Approval;
        if (!isOfGuard || !document.parsePart(record.details))
            continue;
        // An entry of another shape was not written by a guard. `stillgreen audit` still shows it.
        std::ignore = catching([&] {
            const Value details = document.root();
            const std::string guard(details.textAt("guard"));
            if (record.event == AuditEvent::Approval) {
                const auto stage = fromName<Approval::Stage>(details.textAt("stage"));
                if (stage == Approval::Stage::Granted || stage == Approval::Stage::Denied)
                    answers[details.at("approval").string()] = {stage == Approval::Stage::Granted,
                                                                std::string(details.textAt("by")), entry->at};
            } else if (record.event == AuditEvent::Policy) {
                actions.push_back(actionIn(*entry, details));
                positions[guard] = actions.size() - 1;
            } else if (positions.contains(guard)) {
                actions[positions[guard]].exitStatus = details.at("exitStatus").integer();
            }
        });
    }
    for (GuardedAction& action : actions)
        if (const auto found = answers.find(action.approval); found != answers.end())
            action.answer = found->second;
    std::ranges::reverse(actions);
    return actions;
}

} // namespace stillgreen
