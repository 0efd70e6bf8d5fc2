#pragma once

#include "app/decisions/deciding.h"
#include "app/decisions/guarding.h"
#include "app/operation/common_parameters.h"

/// The decisions feature: the operations that record facts, observations and decisions, check that they still
/// hold, and guard actions by them.
namespace stillgreen {

[[nodiscard]] Operations entryOperations();
[[nodiscard]] Operations checkOperations();

/// The operation that a server is asked to run when its client runs `operation`. Its row says who may.
[[nodiscard]] const Operation& operationSentFor(const Operation& operation);

/// The scope and the bounds of a check.
struct CheckFlags {
    std::string scope;
    CheckOptions options; ///< Its clock, its zone and what it may probe come from the Context.

    [[nodiscard]] CheckOptions optionsIn(const Context& context) const;
};

[[nodiscard]] Parameter
runIdOption(const Accessor<std::string>& runId,
            std::string_view help = "Mark the entries that this adds to the audit, for `audit --run-id`.");

/// Adds `--scope`, `--budget`, `--workers` and `--run-id`.
[[nodiscard]] Parameters withCheckFlags(const Accessor<CheckFlags>& flags, Parameters parameters);

struct ObserveSource {
    ProbeDefinition definition;
    std::optional<std::int64_t> maxBytes; ///< By default, enough for the largest file that is allowed.
    bool printsBytes = false;
    CheckFlags flags;
};

struct Decide {
    DecisionRequest decision;
    CheckFlags flags;

    /// The operation that a server runs for a client.
    static Operation operation();
};

struct CheckPremises {
    std::vector<std::string> references;
    CheckFlags flags;

    /// The operation that a server runs for a client.
    static Operation operation();
};

struct FindStale {
    std::vector<std::string> files;
    std::string since;
    bool listsAll = false;
    CheckFlags flags;

    /// The operation that a server runs for a client.
    static Operation operation();
};

struct GuardAction {
    GuardRequest request;
    CheckFlags flags;
};

/// The arguments of `fact retract` and `retire`. Exactly one of `reference` and `id` is given.
struct Withdraw {
    std::string reference; ///< From the command line, where it may name a premise of any kind.
    std::string id; ///< From a tool or a route, which withdraws only its own kind, whatever this names.
    std::string scope;

    /// The operation `retire`.
    static Operation operation();
};

/// Approves or denies a blocked command. With no id, it lists those that are waiting.
struct AnswerApproval {
    std::string id;
    std::optional<Duration> validFor;
    bool denies = false;

    static Operation operation();
};

} // namespace stillgreen
