#pragma once

#include "app/http/exchange.h"
#include "core/time/instant.h"

namespace stillgreen::web {

/// Signs a browser in with a link, and knows it afterwards by a cookie. Both are signed with the server's
/// token and do not hold it, so they open only the pages, and end when the token changes.
class SignIn {
public:
    static constexpr Duration linkValidity = std::chrono::days(1);
    static constexpr Duration cookieValidity = std::chrono::days(30);

    /// With an empty token, nobody is signed in.
    explicit SignIn(std::string token) : token_(std::move(token)) {}

    /// The sign-in link for a server URL such as `http://127.0.0.1:8377`. Empty if there is no token.
    [[nodiscard]] std::string link(std::string_view server, Instant now) const;
    [[nodiscard]] static bool isLink(const Request& request);
    /// Sets the cookie if the link is good. Either way it leads on to the overview, so that no secret stays
    /// in the address bar.
    [[nodiscard]] Reply follow(const Request& request, bool isTls, Instant now) const;
    [[nodiscard]] bool hasCookie(const Request& request, Instant now) const;

private:
    std::string proof(std::string_view purpose, Instant until) const;
    bool isProof(std::string_view offered, std::string_view purpose, Instant now) const;
    std::string cookieName() const;

    std::string token_;
};

} // namespace stillgreen::web
