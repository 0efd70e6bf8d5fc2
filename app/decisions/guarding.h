#pragma once

#include "app/decisions/checking.h"
#include "core/decisions/policy.h"

namespace stillgreen {

struct GuardRequest {
    std::vector<std::string> references;
    Policy policy = Policy::Block;
    std::vector<std::string> action; ///< Its program and arguments, or just a name.
    Duration wait{0};                ///< How long its premises may take to become current.
};

/// Whether an action may run, and why.
struct Ruling {
    std::string id; ///< Ties its entries in the audit together.
    Policy policy = Policy::Block;
    std::string action; ///< Redacted.
    CheckResult checked;
    bool allowed = false;
    std::optional<Approval> approval; ///< The one that was requested, or used up.
    std::optional<Problem> failure;   ///< The ledger could not be read, or the audit written.
    std::optional<int> exitStatus;

    Freshness state() const { return failure ? Freshness::Unverifiable : checked.state(); }
};

/// How an allowed action ended.
struct ActionEnd {
    std::string ruling; ///< Its id.
    int exitStatus = 0;
    Instant at;
};

/// Checks, and writes the ruling durably, with the action's start if it is allowed. If that cannot be
/// written the action is not allowed, whatever the policy. The options' budget covers all of it but the wait.
/// The ends of `earlier` actions are written with it, which saves them a commit.
[[nodiscard]] Result<Ruling> rule(const Ledger& ledger, const GuardRequest& request,
                                  const CheckOptions& options, std::span<const ActionEnd> earlier = {});

[[nodiscard]] Result<void> recordEnds(const Ledger& ledger, std::span<const ActionEnd> ends);

/// Adds the end of an allowed action to the ruling and to the audit.
[[nodiscard]] Result<void> recordExit(const Ledger& ledger, Ruling& ruling, int exitStatus, Instant now);

/// Notes in the audit that an action was blocked for causes that are no premises, such as a hook finds.
[[nodiscard]] Result<void> recordBlock(const Ledger& ledger, const std::vector<std::string>& action,
                                       const std::vector<std::string>& causes, Instant now);

struct Approvals {
    std::vector<Entry> pending; ///< Oldest first.
};

[[nodiscard]] Result<Approvals> pendingApprovals(const Workspace& workspace);

/// Lets the action that asked run once, within `validFor`. `id` may be a prefix.
[[nodiscard]] Result<Approval> approve(const Ledger& ledger, const std::string& id, Duration validFor,
                                       Instant now);

/// Takes the request off the list. The action stays blocked, and asks anew if it is run again.
[[nodiscard]] Result<Approval> deny(const Ledger& ledger, const std::string& id, Instant now);

} // namespace stillgreen
