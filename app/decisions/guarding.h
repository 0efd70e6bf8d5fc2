#pragma once

#include "app/decisions/checking.h"
#include "app/present/page.h"
#include "core/decisions/policy.h"

namespace stillgreen {

/// What a server is told of an action on its caller's machine. It holds no secret.
struct RemoteAction {
    std::string command; ///< The command line, with secrets redacted.
    std::string folder;
    /// Stands for the folder and the exact arguments, under the caller's key. Only an approval needs it.
    std::string signature;
};

struct GuardRequest {
    std::vector<std::string> references;
    Policy policy = Policy::Block;
    std::vector<std::string> action;    ///< The action's program and arguments, or just a name.
    Duration wait{0};                   ///< How long to wait for the premises to become current.
    std::optional<RemoteAction> remote; ///< Set on a server, where it takes the place of `action`.
    /// Whatever else decides what the action does, such as the state of a function's arguments. An approval
    /// is bound to it too. It is never shown or stored.
    std::string actionState;
    Duration waited{0}; ///< How much of `wait` has passed already, for a wait that is being resumed.
};

/// A ruling that a server has made, in the server's words.
struct ServedRuling {
    Freshness state = Freshness::Unverifiable;
    Page page;
    std::string json;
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
    std::optional<ServedRuling> served; ///< If set, it takes the place of `checked` and `approval`.

    Freshness state() const;
    /// This ruling as a block, because `problem` kept it from being made or recorded. A problem that is the
    /// user's own mistake is returned as it is.
    [[nodiscard]] Result<Ruling> blockedBy(Problem problem) &&;
};

/// How an allowed action ended.
struct ActionEnd {
    std::string ruling; ///< The id of the ruling that allowed the action.
    int exitStatus = 0;
    Instant at;
    std::string runId; ///< That of the ruling. A server takes it from its own audit instead.
};

[[nodiscard]] Result<RemoteAction> remoteActionOf(const GuardRequest& request);

/// Checks until the premises are current or the wait is over, and returns the last check. `deadline` becomes
/// the end of that check's budget. Stores nothing.
[[nodiscard]] Result<CheckResult> awaitCurrent(const Ledger& ledger, const GuardRequest& request,
                                               CheckOptions options, Deadline& deadline);

/// Checks the premises and durably writes the ruling to the audit, with the action's start if it is allowed.
/// If that write fails, the action is not allowed, whatever the policy. `options.budget` covers everything
/// except `request.wait`. The ends of `earlier` actions go into the same transaction, which saves a commit.
[[nodiscard]] Result<Ruling> rule(const Ledger& ledger, const GuardRequest& request,
                                  const CheckOptions& options, std::span<const ActionEnd> earlier = {});

[[nodiscard]] Result<void> recordEnds(const Ledger& ledger, std::span<const ActionEnd> ends);

/// Records those of `ends` whose actions a server allowed to the ledger's actor, once each. If any is of
/// another action, it fails with NotFound after recording the rest.
[[nodiscard]] Result<void> recordRemoteEnds(const Ledger& ledger, std::span<const ActionEnd> ends);

/// Adds the end of an allowed action to the ruling and to the audit.
[[nodiscard]] Result<void> recordExit(const Ledger& ledger, Ruling& ruling, int exitStatus, Instant now);

/// Notes in the audit that an action was blocked for reasons other than its premises, such as those that an
/// agent's hook finds.
[[nodiscard]] Result<void> recordBlock(const Ledger& ledger, const GuardRequest& request,
                                       const std::vector<std::string>& causes, Instant now);

struct Approvals {
    std::vector<Entry> pending; ///< Oldest first.
};

[[nodiscard]] Result<Approvals> pendingApprovals(const Workspace& workspace);

/// The request whose id begins with `id`, at whatever stage.
[[nodiscard]] Result<Approval> findApproval(const Ledger& ledger, const std::string& id);

/// Grants a pending request: its action may run once, within `validFor`. `id` may be a prefix.
[[nodiscard]] Result<Approval> approve(const Ledger& ledger, const std::string& id, Duration validFor,
                                       Instant now);

/// Denies a pending request. The action stays blocked, and makes a new request if it is run again.
[[nodiscard]] Result<Approval> deny(const Ledger& ledger, const std::string& id, Instant now);

} // namespace stillgreen
