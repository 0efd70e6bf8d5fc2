#pragma once

#include "app/http/exchange.h"
#include "app/http/identity.h"
#include "app/http/keyring.h"

namespace stillgreen::web {

/// How a server was started, as far as that decides who needs a token.
struct TokenPolicy {
    std::string token;    ///< `$STILLGREEN_TOKEN`. It takes the place of the token that `serve` makes.
    bool noToken = false; ///< `--no-token`: anybody may ask while no token and no proxy is configured.
    bool isLoopback = false;

    bool takesMadeToken() const { return token.empty() && !noToken; }
};

/// Works out who sent a request, from a server's tokens and proxy as they are at one moment. A token that is
/// revoked admits nobody, and never makes a token unnecessary.
class Authenticator {
public:
    Authenticator(const TokenPolicy& policy, std::shared_ptr<const service::Configuration> configuration,
                  SecretFiles& files, const Keyring& keyring);

    /// Goes by the first of these that the request has: a valid token, a user named by the trusted proxy, or
    /// for the pages a sign-in cookie.
    [[nodiscard]] Authentication identify(const Request& head, Instant now) const;

    /// Goes by `token` alone, for a protocol that has its own place for one. Empty if it admits nobody.
    [[nodiscard]] std::optional<Identity> identifyByToken(std::string_view token, Instant now) const {
        return needsToken_ ? identityOf(token, now) : Identity();
    }

    [[nodiscard]] bool isValidToken(std::string_view token, Instant now) const {
        return identityOf(token, now).has_value();
    }
    /// The valid token that the request's sign-in cookie stands for, or empty.
    [[nodiscard]] std::string tokenInCookie(const Request& head, Instant now) const;
    /// The token that may do what `--allow` grants, or empty.
    const std::string& ownToken() const { return ownToken_; }

    /// Whether the request carries the proxy's secret.
    [[nodiscard]] bool isFromProxy(const Request& head) const;
    /// The address that the trusted proxy says the request came from, or else that of its connection.
    [[nodiscard]] std::string clientOf(const Request& head) const;

private:
    struct Token {
        std::string sha256;
        Identity identity;
        Instant until = never;
    };

    std::optional<Identity> identityOf(std::string_view token, Instant now) const;
    Authentication identityOfProxysUser(const std::string& user) const;

    std::shared_ptr<const service::Configuration> configuration_;
    const Keyring& keyring_;
    std::string ownToken_;
    std::string proxySecret_; ///< Empty if there is no proxy, or its secret is revoked.
    std::vector<Token> tokens_;
    bool needsToken_ = true;
    bool metricsAreOpen_ = false;
};

} // namespace stillgreen::web
