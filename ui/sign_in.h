#pragma once

#include "app/operation/server_client.h"
#include "app/workspace/origin.h"

/// The console reaches a `stillgreen serve` as the commands do. An Origin names one as a ledger with an HTTP
/// or HTTPS URL.
namespace stillgreen::ui {

[[nodiscard]] bool namesServer(const Origin& origin);

/// Refuses a `url` that is not an HTTP or HTTPS one.
[[nodiscard]] Result<Origin> originOfServer(std::string url);

/// A server that has accepted a token.
struct SignedIn {
    std::shared_ptr<const ServerClient> client;
    Caller caller;
};

/// Asks the server who the token stands for. A token that `settings` gives is then saved, as by `login`. It
/// may take long, so it is for a worker.
[[nodiscard]] Result<SignedIn> signIn(const ServerConnection::Settings& settings);

} // namespace stillgreen::ui
