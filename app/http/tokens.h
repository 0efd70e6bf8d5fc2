#pragma once

#include "app/http/pages.h"
#include "app/http/secret_files.h"
#include "app/http/sign_in.h"

namespace stillgreen::web {

/// How a server was started, as far as that decides who needs a token.
struct TokenPolicy {
    std::string token;    ///< `$STILLGREEN_TOKEN`. It takes the place of the token that `serve` makes.
    bool noToken = false; ///< `--no-token`: anybody may ask while no token is configured.
    bool isLoopback = false;

    bool takesMadeToken() const { return token.empty() && !noToken; }
};

/// The tokens of a server at one moment, and what a request may do by them. A token that is revoked admits
/// nobody, and never makes a token unnecessary.
class Tokens {
public:
    Tokens(const TokenPolicy& policy, const LimitedAccess& configured, SecretFiles& files);

    /// The token in the request's Authorization header, or empty.
    [[nodiscard]] static std::string offeredBy(const Request& head);

    [[nodiscard]] Credential credentialOf(const Request& head, Instant now) const;
    /// Whether this request may read /metrics with no token.
    [[nodiscard]] bool opensMetricsTo(const Request& head) const;
    [[nodiscard]] SignIn signIn() const { return SignIn(full_); }

private:
    struct ReadOnly {
        std::string secret;
        Instant until;
    };

    std::string full_; ///< The server's own token, which may do what `--allow` grants, or empty.
    std::vector<ReadOnly> readOnly_;
    bool areNeeded_ = true;
    bool metricsAreOpen_ = false;
};

} // namespace stillgreen::web
