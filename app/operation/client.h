#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

/// Runs requests, in this process or on a server. Any thread may use it.
class Client {
public:
    virtual ~Client() = default;

    /// Of the reply's report, only the form for `request.options.format` is sure to be there.
    [[nodiscard]] virtual Result<Reply> run(const Request& request) const = 0;
    /// What a request that runs in this process is given. It refers to the client.
    [[nodiscard]] virtual Context contextFor(const Request& request) const = 0;
};

/// Runs requests in this process.
class LocalClient final : public Client {
public:
    /// A server's live view of what an operation reads.
    using FindFollower = std::function<Result<Follower*>(Endpoint::Access)>;

    LocalClient(Caller caller, Ledger ledger, FindFollower findFollower = {})
        : caller_(std::move(caller)), ledger_(std::move(ledger)), findFollower_(std::move(findFollower)) {}

    Result<Reply> run(const Request& request) const override;
    Context contextFor(const Request& request) const override;

private:
    Caller caller_;
    Ledger ledger_;
    FindFollower findFollower_;
};

/// Refuses a request that the caller may not make. Every front end's authorisation is decided here, from the
/// operation's row.
[[nodiscard]] Result<void> authorise(const Caller& caller, const Request& request);

/// Runs a request in this process, whoever asks.
[[nodiscard]] Result<Reply> answer(const Request& request, const Context& context);

} // namespace stillgreen
