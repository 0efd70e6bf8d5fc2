#pragma once

#include "app/api/backend.h"

#include <csignal>

namespace stillgreen::web {

struct ServerOptions {
    std::string listen;
    std::vector<std::string> hosts;
    std::string certificateFile;
    std::string keyFile;
    std::string token;
    bool noToken = false;
};

struct ServerListener {
    /// Called once the server is listening. `signInLink` is a secret, and is empty unless the server accepts
    /// its generated token.
    std::function<void(const std::string& url, const std::string& signInLink)> listening;
    std::function<void(const std::string& text)> warn;
};

/// Serves, and sends notifications, until SIGTERM or SIGINT. It handles those two signals, and reloads the
/// configuration on SIGHUP. The process must have no other threads yet.
[[nodiscard]] Result<void> serve(Backend& backend, const ServerOptions& options,
                                 const ServerListener& listener);

} // namespace stillgreen::web
