#include "app/http/tokens.h"

#include "app/http/address.h"
#include "app/operation/own_server.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/net/url.h"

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
    return std::ranges::any_of(head.headers, isOfProxy) || (!host.empty() && !isLoopbackName(host));
}

} // namespace

Tokens::Tokens(const TokenPolicy& policy, const LimitedAccess& configured, SecretFiles& files)
    : full_(policy.token) {
    const bool isConfigured = !policy.token.empty() || !configured.tokens.empty();
    if (policy.takesMadeToken())
        full_ =
            files.textOf(own_server::tokenFile(),
                         isConfigured ? "" : "no token is valid. A start without that file makes a new one");
    for (const LimitedSecret& entry : configured.tokens)
        readOnly_.push_back({files.secretOf(entry), entry.until});
    areNeeded_ = isConfigured || !policy.noToken;
    metricsAreOpen_ = policy.isLoopback && !isConfigured && !full_.empty();
}

/// A browser resends a Basic password automatically, so only the pages accept a token in that form.
std::string Tokens::offeredBy(const Request& head) {
    const std::string header = head.header("authorization");
    const std::string scheme = asciiLower(header.substr(0, header.find(' ')));
    const std::string_view value = trimmed(std::string_view(header).substr(scheme.size()));
    if (scheme == "basic" && isForPeople(head)) {
        const std::string pair = fromBase64(value).value_or("");
        return pair.substr(pair.find(':') + 1);
    }
    return scheme == "bearer" ? std::string(value) : "";
}

Credential Tokens::credentialOf(const Request& head, Instant now) const {
    if (!areNeeded_)
        return Credential::NotNeeded;
    const std::string offered = offeredBy(head);
    const auto isOffered = [&](const std::string& secret) {
        return !secret.empty() && isSameSecret(offered, secret);
    };
    if (isOffered(full_) || (isForPeople(head) && signIn().hasCookie(head, now)))
        return Credential::Token;
    const bool mayRead = std::ranges::any_of(
        readOnly_, [&](const ReadOnly& token) { return isOffered(token.secret) && now < token.until; });
    return mayRead ? Credential::ReadOnly : Credential::Lacking;
}

bool Tokens::opensMetricsTo(const Request& head) const {
    return metricsAreOpen_ && !wasForwarded(head);
}

} // namespace stillgreen::web
