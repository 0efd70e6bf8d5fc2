#pragma once

#include "app/http/exchange.h"
#include "core/time/instant.h"

/// The link and the cookie that sign a browser in. Neither reveals the token, and no server stores them, so
/// they work on every server that has the token, and end when it is revoked.
namespace stillgreen::web::sign_in {

inline constexpr Duration linkValidity = std::chrono::days(1);
inline constexpr Duration cookieValidity = std::chrono::days(30);

/// The link for a server URL such as `http://127.0.0.1:8377`, signed with `token`. Empty if the token is
/// empty.
[[nodiscard]] std::string link(std::string_view server, const std::string& token, Instant now);
/// Whether the request has the form of a sign-in link.
[[nodiscard]] bool isLink(const Request& request);
/// Whether the request is a link that `token` signed, and that has not expired.
[[nodiscard]] bool isValidLink(const Request& request, const std::string& token, Instant now);

/// The Set-Cookie header that signs the request's browser in with `token`.
[[nodiscard]] std::string cookie(const Request& request, const std::string& token, Instant now);
/// The Set-Cookie header that removes the cookie of `token`.
[[nodiscard]] std::string removalOfCookie(const std::string& token);
/// The token with the SHA-256 `hash`, if the request has an unexpired cookie for it. Otherwise empty.
[[nodiscard]] std::string tokenInCookie(const Request& request, const std::string& hash, Instant now);

} // namespace stillgreen::web::sign_in
