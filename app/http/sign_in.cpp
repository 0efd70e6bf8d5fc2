#include "app/http/sign_in.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/local_sockets.h"

#include <fmt/format.h>

namespace stillgreen::web::sign_in {
namespace {

constexpr const char* linkParameter = "sign-in";

/// A browser sends a host's cookies to each of its ports, so another user's server on this machine may get
/// ours. The cookie therefore holds only for the user whose browser signed in.
std::string cookiePurpose(const Request& request) {
    const std::optional<uid_t> user = net::userAtOtherEnd(request.socket);
    return user ? fmt::format("cookie of user {}", *user) : "cookie from another machine";
}

/// A link's proof and a cookie's value both begin with their expiry, in milliseconds, and a hyphen.
Instant expiryIn(std::string_view value) {
    return Instant(Duration(parseInteger(value.substr(0, value.find('-'))).value_or(0)));
}

std::string linkProof(const std::string& token, Instant until) {
    const auto expiry = until.time_since_epoch().count();
    return fmt::format("{}-{}", expiry, signatureOf(fmt::format("{} link", expiry), token).substr(0, 32));
}

/// Servers on one host that have different tokens must not replace each other's cookies.
std::string cookieName(const std::string& hash) {
    return "stillgreen-" + signatureOf("cookie name", hash).substr(0, 8);
}

/// Encrypts or decrypts a cookie's token, with HMAC in counter mode and the token's hash as the key.
///
/// A server may know a token only by its hash. A cookie that was merely signed with that hash could be forged
/// by anybody who can read config.yaml, so the cookie has to hold the token itself. The key stream depends on
/// the expiry and the browser's user, so if either is changed, the result no longer has that hash.
std::string crypted(std::string bytes, const std::string& hash, const Request& request, Instant until) {
    const std::string context =
        fmt::format("{} {}", until.time_since_epoch().count(), cookiePurpose(request));
    std::string stream;
    while (stream.size() < bytes.size())
        stream += hmacOf(fmt::format("{} {}", stream.size(), context), hash);
    for (std::size_t index = 0; index < bytes.size(); ++index)
        bytes[index] = static_cast<char>(bytes[index] ^ stream[index]);
    return bytes;
}

} // namespace

std::string link(std::string_view server, const std::string& token, Instant now) {
    if (token.empty())
        return {};
    return fmt::format("{}/?{}={}", server, linkParameter, linkProof(token, now + linkValidity));
}

bool isLink(const Request& request) {
    return request.path.empty() && request.query.contains(linkParameter);
}

bool isValidLink(const Request& request, const std::string& token, Instant now) {
    const std::string offered = request.parameter(linkParameter);
    const Instant until = expiryIn(offered);
    return !token.empty() && now < until && isSameSecret(offered, linkProof(token, until));
}

std::string cookie(const Request& request, const std::string& token, Instant now) {
    const std::string hash = sha256(token);
    const Instant until = now + cookieValidity;
    return fmt::format("{}={}-{}; Max-Age={}; HttpOnly; SameSite=Lax", cookieName(hash),
                       until.time_since_epoch().count(), toBase64(crypted(token, hash, request, until)),
                       std::chrono::floor<std::chrono::seconds>(cookieValidity).count());
}

std::string removalOfCookie(const std::string& token) {
    return cookieName(sha256(token)) + "=; Max-Age=0";
}

std::string tokenInCookie(const Request& request, const std::string& hash, Instant now) {
    const std::string prefix = cookieName(hash) + '=';
    const std::string header = request.header("cookie");
    for (const std::string_view each : split(header, ";")) {
        if (!trimmed(each).starts_with(prefix))
            continue;
        const std::string_view value = trimmed(each).substr(prefix.size());
        const Instant until = expiryIn(value);
        const std::string encrypted = fromBase64(value.substr(value.find('-') + 1)).value_or("");
        std::string token = crypted(encrypted, hash, request, until);
        if (now < until && isSameSecret(sha256(token), hash))
            return token;
    }
    return "";
}

} // namespace stillgreen::web::sign_in
