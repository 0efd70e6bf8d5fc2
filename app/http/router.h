#pragma once

#include "app/api/backend.h"
#include "app/http/pings.h"

namespace stillgreen::web {

/// Who may ask.
struct AccessPolicy {
    std::string token;              ///< If not empty, `/v1` and `/metrics` need it.
    std::vector<std::string> hosts; ///< The names that it answers to, beside those of loopback.
    bool answersToAnyHost = false;
};

/// Decides who may ask what, and hands each request to the part that answers it. Any thread may use it.
class Router {
public:
    Router(AccessPolicy access, Backend& backend, PingKey key)
        : access_(std::move(access)), backend_(backend), pings_(backend.ledger(), std::move(key)) {}

    [[nodiscard]] Admission admit(const Request& head) const;
    /// For a request that was admitted.
    [[nodiscard]] Reply answer(const Request& request);

private:
    AccessPolicy access_;
    Backend& backend_;
    Pings pings_;
};

} // namespace stillgreen::web
