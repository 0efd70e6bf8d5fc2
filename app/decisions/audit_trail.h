#pragma once

#include "app/workspace/workspace.h"
#include "core/decisions/audit.h"

namespace stillgreen {

struct AuditTrail {
    std::vector<EntryPointer> entries; ///< Oldest first.
    ChainCheck chain;
};

/// An entry that cannot be read is a fault of the chain, and not a problem.
[[nodiscard]] Result<AuditTrail> auditOf(const Workspace& workspace, std::string_view knownHead = {});

/// What the audit says of one ruling.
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
};

/// Newest first.
[[nodiscard]] std::vector<GuardedAction> guardedActionsIn(const AuditTrail& trail);

} // namespace stillgreen
