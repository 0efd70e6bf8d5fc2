#include "app/http/router.h"

#include "app/api/schemas.h"
#include "app/http/address.h"
#include "app/http/rest.h"
#include "app/present/status.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/net/url.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::web {
namespace {

bool isBelow(const Request& request, std::string_view first) {
    return !request.path.empty() && request.path.front() == first;
}

/// Detects a cross-site request by the Origin and Sec-Fetch-Site headers, which a web page cannot forge.
bool comesFromAnotherSite(const Request& request) {
    const std::string origin = asciiLower(request.header("origin"));
    return (!origin.empty() && !origin.ends_with("://" + asciiLower(request.header("host")))) ||
           isOneOf(request.header("sec-fetch-site"), "cross-site same-site");
}

Admission refusal(unsigned status, std::string message, std::string help = {}) {
    return {Reply::about(
        {.code = ProblemCode::Forbidden, .message = std::move(message), .help = std::move(help)}, status)};
}

Reply health(const Ledger& ledger, const Listening& listening) {
    // /health needs no token, so it does not say where the ledger is or what is wrong with it.
    const bool isUp = listening.canStore() && ledger.requireReadable().has_value();
    return Reply::of(Json{{"ok", isUp}, {"version", version()}}, isUp ? 200 : 503);
}

Reply metrics(Backend& backend) {
    const Result<Status> status = statusOf(backend.ledgerFollower(), {.now = clockNow()});
    if (!status)
        return Reply::about(status.error(), 503);
    return {200, metricsOf(*status), {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

} // namespace

Tokens Router::tokens() {
    return {access_.tokens, service_.configuration()->access, files_};
}

/// Every job knows a ping key, so a key is never accepted as a token, even if a token's file holds it.
Credential Router::credentialOf(const Request& head) {
    const Credential credential = tokens().credentialOf(head, clockNow());
    const bool isKey = credential == Credential::ReadOnly && keyring_.find(Tokens::offeredBy(head));
    return isKey ? Credential::Lacking : credential;
}

std::optional<Reply> Router::demandForToken(const Request& head) {
    const bool isGuarded =
        isBelow(head, "v1") || (isBelow(head, "metrics") && !tokens().opensMetricsTo(head));
    if (!isGuarded || credentialOf(head) != Credential::Lacking)
        return std::nullopt;
    Reply reply =
        Reply::about({.code = ProblemCode::Forbidden,
                      .message = "this needs the server's token",
                      .help = "Send it as `Authorization: Bearer TOKEN`. One that the server made is in "
                              "server.token, beside its config.yaml. The ping key will not do."},
                     401);
    reply.headers["WWW-Authenticate"] = "Bearer";
    return reply;
}

void Router::refresh() {
    keyring_.refresh(service_.configuration());
    std::ignore = tokens();
}

Admission Router::admit(const Request& head) {
    constexpr std::size_t formBytes = 16'384;
    const auto linkBase = [&] { return service_.configuration()->notifications.links.base(); };
    // An unknown Host header is rejected, which prevents DNS rebinding.
    if (const std::string host = http::hostIn(head.header("host"));
        !access_.answersToAnyHost && !host.empty() && !isLoopbackName(host) &&
        std::ranges::count(access_.hosts, host) == 0 && host != http::hostIn(linkBase()))
        return refusal(403, "this server does not answer to " + inQuotes(host),
                       "If that is its name, as behind a proxy, start it with --host.");
    // Links to pages are followed from other sites, such as a chat. Our own forms may also look cross-site,
    // if a proxy rewrites the Host header.
    const bool isLinkOrOurForm =
        isForPeople(head) &&
        (isOneOf(head.method, "GET HEAD") ||
         (!linkBase().empty() && http::originOf(head.header("origin")) == http::originOf(linkBase())));
    keyring_.refresh(service_.configuration());
    // A ping's URL is its own secret, so a page that knows the URL may send the ping.
    const bool isPing = pings_.isPing(head);
    const bool isOpenToPages = isLinkOrOurForm || (isPing && !pings_.isEvents(head));
    if (!isOpenToPages && comesFromAnotherSite(head))
        return refusal(403, "web pages may not call this server");
    if (isPing)
        return pings_.admit(head);

    if (std::optional<Reply> demand = demandForToken(head))
        return {std::move(demand)};
    if (isBelow(head, "v1"))
        return {.keptBytes = limits::messageBytes};
    return {.keptBytes = isForPeople(head) ? formBytes : 0, .isUrgent = isBelow(head, "health")};
}

Reply Router::answer(const Request& request) {
    if (pings_.isPing(request))
        return pings_.answer(request);
    if (SignIn::isLink(request))
        return tokens().signIn().follow(request, access_.isTls, clockNow());
    // A token may have been revoked, or have run out, since its request was admitted.
    if (std::optional<Reply> demand = demandForToken(request))
        return std::move(*demand);
    if (isForPeople(request))
        return answerPerson(request, credentialOf(request), backend_, *service_.configuration());
    const std::string path = fmt::format("/{}", fmt::join(request.path, "/"));
    if (!isOneOf(path, "/health /metrics /openapi.json")) {
        const Credential credential = credentialOf(request);
        return answerRest(request, backend_, servedOperations(),
                          credential == Credential::Token || credential == Credential::NotNeeded);
    }
    if (!isOneOf(request.method, "GET HEAD"))
        return notAllowed(request, "GET, HEAD");
    if (path == "/health")
        return health(backend_.ledger(), listening_);
    return path == "/metrics" ? metrics(backend_) : Reply::of(openApiDocument());
}

} // namespace stillgreen::web
