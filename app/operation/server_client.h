#pragma once

#include "app/operation/client.h"
#include "app/operation/connection.h"

namespace stillgreen {

/// Runs requests against a `stillgreen serve`. Most run there, in one round trip. Those that read files or
/// start programs run in this process, with a Ledger that asks the server. An operation's `Place` says which.
class ServerClient final : public Client {
public:
    /// `here` is who runs a request in this process. `known` is the table of operations.
    ServerClient(ServerConnection::Settings settings, Caller here, std::span<const Operation> known);

    Result<Reply> run(const Request& request) const override;
    Context contextFor(const Request& request) const override;
    /// Has the server run a request, and waits at most `timeout` for the reply.
    [[nodiscard]] Result<Reply> runWithin(const Request& request, Duration timeout) const;

    /// The server's ledger. It can be read, and its `append` takes what AppendEvents does.
    const Ledger& ledger() const { return ledger_; }
    /// Who the server takes this client's token for.
    [[nodiscard]] Result<Caller> whoAmI() const;

private:
    std::shared_ptr<const ServerConnection> connection_;
    Caller here_;
    std::span<const Operation> known_;
    Ledger ledger_;
};

/// The URL of `--server`; else, unless `--db` is given, `$STILLGREEN_SERVER`. Empty if there is none.
[[nodiscard]] std::string namedServer(const Options& options);

/// The refusal of a command whose place is `Place::Host`, for a user who has named a server.
[[nodiscard]] Problem onlyOnHost(const Operation& operation);

} // namespace stillgreen
