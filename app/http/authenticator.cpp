#include "app/http/authenticator.h"

#include "app/http/address.h"
#include "app/http/pages.h"
#include "app/http/sign_in.h"
#include "app/operation/own_server.h"
#include "app/present/page.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

/// A proxy on this machine connects from loopback too. It shows itself by a header of its own, or by passing
/// on the name that its client asked for.
bool wasForwarded(const Request& head) {
    const auto isOfProxy = [](const auto& header) {
        return header.first.starts_with("x-forwarded-") || isOneOf(header.first, "forwarded via x-real-ip");
    };
    const std::string host = http::hostIn(head.header("host"));
    return std::ranges::any_of(head.headers, isOfProxy) || (!host.empty() && !http::isLoopbackName(host));
}

/// What follows `scheme` in the Authorization header. Empty if the header has another scheme.
std::string authorizationIn(const Request& head, std::string_view scheme) {
    const std::string header = head.header("authorization");
    if (asciiLower(header.substr(0, header.find(' '))) != scheme)
        return "";
    return std::string(trimmed(std::string_view(header).substr(scheme.size())));
}

std::string basicPasswordIn(const Request& head) {
    const std::string pair = fromBase64(authorizationIn(head, "basic")).value_or("");
    return pair.substr(pair.find(':') + 1);
}

tl::unexpected<Denial> denied(unsigned status, std::string message, std::string help) {
    return tl::unexpected(Denial{
        status, {.code = ProblemCode::Forbidden, .message = std::move(message), .help = std::move(help)}});
}

Identity identityWith(std::string name, const Rights& rights) {
    return {std::move(name), rights.role, rights.lanes, rights.tags};
}

} // namespace

Authenticator::Authenticator(const TokenPolicy& policy,
                             std::shared_ptr<const service::Configuration> configuration, SecretFiles& files,
                             const Keyring& keyring)
    : configuration_(std::move(configuration)), keyring_(keyring), ownToken_(policy.token) {
    const LimitedAccess& access = configuration_->access;
    const bool isConfigured = !policy.token.empty() || !access.tokens.empty() || access.proxy;
    if (policy.takesMadeToken())
        ownToken_ =
            files.textOf(own_server::tokenFile(),
                         isConfigured ? "" : "no token is valid. A start without that file makes a new one");
    if (!ownToken_.empty())
        tokens_.push_back({sha256(ownToken_), {std::string(ownTokenName)}});
    for (const LimitedSecret& entry : access.tokens) {
        const std::string secret = files.secretOf(entry);
        const std::string hash = secret.empty() ? entry.sha256 : sha256(secret);
        if (!hash.empty())
            tokens_.push_back({hash, identityWith(entry.name, entry.rights), entry.until});
    }
    if (access.proxy)
        proxySecret_ = files.secretOf(access.proxy->secret);
    needsToken_ = isConfigured || !policy.noToken;
    metricsAreOpen_ = policy.isLoopback && !isConfigured && !ownToken_.empty();
}

Authentication Authenticator::identify(const Request& head, Instant now) const {
    if (!needsToken_)
        return Identity{};
    if (std::optional<Identity> bearer = identityOf(authorizationIn(head, "bearer"), now))
        return std::move(*bearer);
    if (isFromProxy(head))
        if (const std::string user = head.header(configuration_->access.proxy->header); !user.empty())
            return identityOfProxysUser(user);
    // A browser resends a Basic password or a cookie by itself, so only the pages accept those.
    if (isForPeople(head))
        for (const std::string& token : {basicPasswordIn(head), tokenInCookie(head, now)})
            if (std::optional<Identity> browser = identityOf(token, now))
                return std::move(*browser);
    if (metricsAreOpen_ && head.path == std::vector<std::string>{"metrics"} && !wasForwarded(head))
        return Identity{.role = Role::Viewer};
    return denied(401, "this needs the server's token",
                  "Send it as `Authorization: Bearer TOKEN`. One that the server made is in "
                  "server.token, beside its config.yaml. The ping key will not do.");
}

std::optional<Identity> Authenticator::identityOf(std::string_view token, Instant now) const {
    if (token.empty())
        return std::nullopt;
    const std::string hash = sha256(token);
    const auto found = std::ranges::find_if(
        tokens_, [&](const Token& each) { return isSameSecret(hash, each.sha256) && now < each.until; });
    // Every job knows a ping key, so a key is never accepted as a token, even if a token's file holds it.
    if (found == tokens_.end() || keyring_.find(token))
        return std::nullopt;
    return found->identity;
}

Authentication Authenticator::identityOfProxysUser(const std::string& user) const {
    // A comma shows that the header came twice, and then the client may have written one of the two.
    const bool isOneName = !contains(user, ",") && printable(repairUtf8(user)) == user;
    const Rights* rights = configuration_->access.proxy->rightsOf(user);
    if (!isOneName || rights == nullptr)
        return denied(403, fmt::format("{} has no role on this server", inQuotes(repairUtf8(user))),
                      "Its administrator can give one under proxy.roles in config.yaml.");
    return identityWith(user, *rights);
}

std::string Authenticator::tokenInCookie(const Request& head, Instant now) const {
    if (!head.headers.contains("cookie"))
        return "";
    for (const Token& each : tokens_)
        if (std::string token = sign_in::tokenInCookie(head, each.sha256, now); isValidToken(token, now))
            return token;
    return "";
}

bool Authenticator::isFromProxy(const Request& head) const {
    if (proxySecret_.empty() || keyring_.find(proxySecret_))
        return false;
    return isSameSecret(head.header("x-stillgreen-proxy-secret"), proxySecret_) ||
           isSameSecret(basicPasswordIn(head), proxySecret_);
}

std::string Authenticator::clientOf(const Request& head) const {
    if (!isFromProxy(head))
        return head.peer;
    // The proxy appends the address that it saw. Any before that are the client's own word.
    const std::string chain = head.header("x-forwarded-for");
    const std::string last(trimmed(std::string_view(chain).substr(chain.rfind(',') + 1)));
    for (const std::string& address : {last, http::hostIn(last)})
        if (isIpAddress(address))
            return address;
    return head.peer;
}

} // namespace stillgreen::web
