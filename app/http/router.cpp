#include "app/http/router.h"

#include "app/api/schemas.h"
#include "app/http/address.h"
#include "app/http/pages.h"
#include "app/http/rest.h"
#include "app/http/session_routes.h"
#include "app/http/sign_in.h"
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
    // A browser that vouches for the origin is believed, since a proxy may have rewritten the Host header.
    if (request.header("sec-fetch-site") == "same-origin")
        return false;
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

Reply replyTo(const Denial& denial) {
    Reply reply = Reply::about(denial.problem, denial.status);
    if (denial.status == 401)
        reply.headers["WWW-Authenticate"] = "Bearer";
    return reply;
}

bool needsIdentity(const Request& head) {
    return isBelow(head, "v1") || isBelow(head, "metrics");
}

} // namespace

Authenticator Router::authenticator() {
    return {access_.tokens, service_.configuration(), files_, keyring_};
}

void Router::refresh() {
    keyring_.refresh(service_.configuration());
    sharedUuids_.follow(keyring_.keys());
    std::ignore = authenticator();
}

void Router::catchUpForPages() {
    if (!hasShownPage_)
        return;
    // A failure needs no report here, since the next page meets it too.
    std::ignore = unlessExhausted([&]() -> Result<void> {
        Follower& follower = TRY(backend_.viewFor({}))->follower;
        const Instant asOf = TRY(follower.assessNow(0)).asOf;
        TRY(follower.incidentsSince(asOf, asOf));
        return {};
    });
}

std::string Router::signInLink(std::string_view server) {
    return sign_in::link(server, authenticator().ownToken(), clockNow());
}

/// An unknown Host header is rejected, which prevents DNS rebinding.
bool Router::acceptsHost(const Request& head) const {
    const std::string host = http::hostIn(head.header("host"));
    if (access_.answersToAnyHost || host.empty() || http::isLoopbackName(host))
        return true;
    return std::ranges::count(access_.hosts, host) > 0 ||
           host == http::hostIn(service_.configuration()->notifications.links.base());
}

/// The server's public URL: that of the messages' links, or else the one at which this request reached it.
std::string Router::siteOf(const Request& request) const {
    if (std::string base = service_.configuration()->notifications.links.base(); !base.empty())
        return base;
    const bool isTls = access_.isTls || request.header("x-forwarded-proto") == "https";
    return (isTls ? "https://" : "http://") + request.header("host");
}

Admission Router::admit(Request& head) {
    constexpr std::size_t formBytes = 16'384;
    const auto configuration = service_.configuration();
    keyring_.refresh(configuration);
    // A ping needs no token, so it is spared the reading of their files unless there is a proxy.
    bool isFromProxy = false;
    if (configuration->access.proxy) {
        const Authenticator current = authenticator();
        isFromProxy = current.isFromProxy(head);
        head.peer = current.clientOf(head);
    }
    if (!isFromProxy && !acceptsHost(head))
        return refusal(403, "this server does not answer to " + inQuotes(http::hostIn(head.header("host"))),
                       "If that is its name, as behind a proxy, start it with --host.");
    // Links to pages are followed from other sites, such as a chat. Our own forms may also look cross-site,
    // if a proxy rewrites the Host header.
    const std::string& linkBase = configuration->notifications.links.base();
    const bool isFromLinkBase =
        !linkBase.empty() && http::originOf(head.header("origin")) == http::originOf(linkBase);
    const bool isLinkOrOurForm = isForPeople(head) && (isOneOf(head.method, "GET HEAD") || isFromLinkBase);
    // A ping's URL is its own secret, so a page that knows the URL may send the ping.
    const bool isPing = pings_.isPing(head);
    const bool isOpenToPages = isLinkOrOurForm || (isPing && !pings_.isEvents(head));
    if (!isOpenToPages && comesFromAnotherSite(head))
        return refusal(403, "web pages may not call this server");
    if (isPing)
        return pings_.admit(head);
    if (healthchecks::Api::isFor(head))
        return {.keptBytes = healthchecks::Api::bodyBytes};

    if (needsIdentity(head))
        if (const Authentication asker = authenticator().identify(head, clockNow()); !asker)
            return {replyTo(asker.error())};
    if (isBelow(head, "v1"))
        return {.keptBytes = limits::messageBytes};
    return {.keptBytes = isForPeople(head) ? formBytes : 0, .isUrgent = isBelow(head, "health")};
}

Reply Router::answer(const Request& request) {
    if (pings_.isPing(request))
        return pings_.answer(request);
    const Authenticator current = authenticator();
    if (healthchecks::Api::isFor(request))
        return checks_.answer(request, current, siteOf(request));
    if (isForPeople(request))
        return answerBrowser(request, current);
    // A token may have been revoked, or have run out, since its request was admitted.
    const Authentication asker = current.identify(request, clockNow());
    if (!asker && needsIdentity(request))
        return replyTo(asker.error());
    const std::string path = fmt::format("/{}", fmt::join(request.path, "/"));
    if (isBelow(request, "v1"))
        return answerRest(request, backend_, callerOf(*asker, backend_));
    if (!isOneOf(path, "/health /metrics /openapi.json"))
        return noSuchRoute();
    if (!isOneOf(request.method, "GET HEAD"))
        return notAllowed(request, "GET, HEAD");
    if (path == "/health")
        return health(backend_.ledger(), listening_);
    return path == "/metrics" ? metricsFor(*asker) : Reply::of(openApiDocument());
}

Reply Router::answerBrowser(const Request& request, const Authenticator& authenticator) {
    if (isSessionRoute(request))
        return answerSessionRoute(request, authenticator, access_.isTls);
    const auto configuration = service_.configuration();
    const Authentication asker = authenticator.identify(request, clockNow());
    const Caller caller = callerOf(asker.value_or(Identity()), backend_);
    const Result<Backend::View*> view = backend_.viewFor(caller);
    if (!view)
        return Reply::about(view.error());
    if (asker && !caller.isNarrow())
        hasShownPage_ = true;
    return answerPerson(request, {.asker = asker,
                                  .hasCookie = !authenticator.tokenInCookie(request, clockNow()).empty(),
                                  .caller = caller,
                                  .ledger = (*view)->ledger,
                                  .follower = (*view)->follower,
                                  .configuration = *configuration});
}

Reply Router::metricsFor(const Identity& identity) {
    const Result<Status> status =
        backend_.viewFor(callerOf(identity, backend_)).and_then([](Backend::View* view) {
            return statusOf(view->follower, {.now = clockNow()});
        });
    if (!status)
        return Reply::about(status.error(), 503);
    return {200, metricsOf(*status), {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

} // namespace stillgreen::web
