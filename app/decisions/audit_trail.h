#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/audit.h"
#include "core/json/writer.h"

namespace stillgreen {

struct AuditTrail {
    std::vector<EntryPointer> entries; ///< Oldest first.
    ChainCheck chain;
};

/// Reads the audit trail and verifies its hash chain. An unreadable entry is reported in `chain.fault`, and
/// does not make the call fail.
[[nodiscard]] Result<AuditTrail> auditOf(const Workspace& workspace, std::string_view knownHead = {});

/// The details of an audit entry, with the run id unless that is empty.
[[nodiscard]] Json withRunId(Json details, const std::string& runId);

/// The text under `key` in the entry's details, or empty. Throws a Refusal if the details are damaged.
[[nodiscard]] std::string detailOf(const AuditRecord& record, std::string_view key);

/// A person's answer to a request for approval.
struct ApprovalAnswer {
    bool isGranted = false;
    std::string by;
    Instant at;
};

/// One ruling of the guard, as the audit trail records it.
struct GuardedAction {
    std::int64_t number = 0;
    Instant at;
    std::string action;
    std::vector<std::string> references;
    std::string state;
    std::string policy;
    bool allowed = false;
    std::string approval;
    std::vector<std::string> causes;
    std::optional<std::int64_t> exitStatus;
    std::string hash;
    /// The answer to the request that `approval` names, which may have come after the ruling.
    std::optional<ApprovalAnswer> answer;
};

/// The trail's rulings, newest first.
[[nodiscard]] std::vector<GuardedAction> guardedActionsIn(const AuditTrail& trail);

} // namespace stillgreen
