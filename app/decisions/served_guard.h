#pragma once

#include "app/decisions/guarding.h"
#include "app/operation/operation.h"

namespace stillgreen {

class ServerClient;

/// Makes rulings and writes their audit, in a ledger here or by asking the server that has it. Its functions
/// are those of guarding.h. A server is sent only what was found on this machine, and rules by itself.
class Referee {
public:
    /// `ledger` is the context's, in any scope.
    Referee(Ledger ledger, const Context& context);

    /// A server that cannot be reached, or refuses the caller, blocks the action under every policy.
    [[nodiscard]] Result<Ruling> rule(const GuardRequest& request, const CheckOptions& options) const;
    [[nodiscard]] Result<void> recordEnds(const std::vector<ActionEnd>& ends,
                                          Duration timeout = Ledger::defaultTimeout) const;
    [[nodiscard]] Result<void> recordBlock(const std::vector<std::string>& action,
                                           const std::vector<std::string>& causes, Duration timeout) const;

private:
    Result<void> askForRuling(const GuardRequest& request, const CheckOptions& options, Ruling& ruling) const;

    Ledger ledger_;
    const ServerClient* server_; ///< Null if the ledger is not a server's.
    Options options_;
};

/// The private operations with which a server answers a Referee.
[[nodiscard]] Operations servedGuardOperations();

} // namespace stillgreen
