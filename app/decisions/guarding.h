#pragma once

#include "app/decisions/checking.h"
#include "core/decisions/policy.h"

namespace stillgreen {

struct GuardRequest {
    std::vector<std::string> references;
    Policy policy = Policy::Block;
    std::vector<std::string> action; ///< The action's program and arguments, or just a name.
    Duration wait{0};                ///< How long to wait for the premises to become current.
};

/// Whether an action may run, and why.
struct Ruling {
    std::string id; ///< Each audit entry about this ruling carries this id.
    Policy policy = Policy::Block;
    std::string action; ///< The action's command line, with secrets redacted.
    CheckResult checked;
    bool allowed = false;
    std::optional<Approval> approval; ///< The approval that was requested, or used up.
    std::optional<Problem> failure;   ///< Set if the ledger could not be read, or the audit written.
    std::optional<int> exitStatus;

    Freshness state() const { return failure ? Freshness::Unverifiable : checked.state(); }
};

/// How an allowed action ended.
struct ActionEnd {
    std::string ruling; ///< The id of the ruling that allowed the action.
    int exitStatus = 0;
    Instant at;
};

/// Checks the premises and durably writes the ruling to the audit, with the action's start if it is allowed.
/// If that write fails, the action is not allowed, whatever the policy. `options.budget` covers everything
/// except `request.wait`. The ends of `earlier` actions go into the same transaction, which saves a commit.
[[nodiscard]] Result<Ruling> rule(const Ledger& ledger, const GuardRequest& request,
                                  const CheckOptions& options, std::span<const ActionEnd> earlier = {});

[[nodiscard]] Result<void> recordEnds(const Ledger& ledger, std::span<const ActionEnd> ends);

/// Adds the end of an allowed action to the ruling and to the audit.
[[nodiscard]] Result<void> recordExit(const Ledger& ledger, Ruling& ruling, int exitStatus, Instant now);

/// Notes in the audit that an action was blocked for reasons other than its premises, such as those that an
/// agent's hook finds.
[[nodiscard]] Result<void> recordBlock(const Ledger& ledger, const std::vector<std::string>& action,
                                       const std::vector<std::string>& causes, Instant now);

struct Approvals {
    std::vector<Entry> pending; ///< Oldest first.
};

[[nodiscard]] Result<Approvals> pendingApprovals(const Workspace& workspace);

/// Grants a pending request: its action may run once, within `validFor`. `id` may be a prefix.
[[nodiscard]] Result<Approval> approve(const Ledger& ledger, const std::string& id, Duration validFor,
                                       Instant now);

/// Denies a pending request. The action stays blocked, and makes a new request if it is run again.
[[nodiscard]] Result<Approval> deny(const Ledger& ledger, const std::string& id, Instant now);

} // namespace stillgreen
