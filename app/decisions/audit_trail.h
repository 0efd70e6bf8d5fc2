#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/audit.h"

namespace stillgreen {

struct AuditTrail {
    std::vector<EntryPointer> entries; ///< Oldest first.
    ChainCheck chain;
};

/// Reads the audit trail and verifies its hash chain. An unreadable entry is reported in `chain.fault`, and
/// does not make the call fail.
[[nodiscard]] Result<AuditTrail> auditOf(const Workspace& workspace, std::string_view knownHead = {});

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
