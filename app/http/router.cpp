#include "app/http/router.h"

#include "app/api/schemas.h"
#include "app/http/address.h"
#include "app/http/rest.h"
#include "app/lanes/status.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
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

/// A browser says where a request comes from, and a page cannot make it say otherwise.
bool comesFromAnotherSite(const Request& request) {
    const std::string origin = asciiLower(request.header("origin"));
    return (!origin.empty() && !origin.ends_with("://" + asciiLower(request.header("host")))) ||
           isOneOf(request.header("sec-fetch-site"), "cross-site same-site");
}

Admission refusal(unsigned status, std::string message, std::string help = {}) {
    return {Reply::about(
        {.code = ProblemCode::Forbidden, .message = std::move(message), .help = std::move(help)}, status)};
}

Reply health(const Ledger& ledger) {
    // Anybody may ask this, so it does not say where the ledger is or what is wrong with it.
    const bool isUp = ledger.requireReadable().has_value();
    return Reply::of(Json{{"ok", isUp}, {"version", version()}}, isUp ? 200 : 503);
}

Reply metrics(Backend& backend) {
    const Result<Status> status = statusOf(backend.followerFor(Endpoint::Access::Lanes), {.now = clockNow()});
    return status ? Reply{200,
                          metricsOf(*status),
                          {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}}
                  : Reply::about(status.error(), 503);
}

} // namespace

Admission Router::admit(const Request& head) const {
    // A page can have its own name lead here, but cannot hide that name.
    if (const std::string host = http::hostIn(head.header("host"));
        !access_.answersToAnyHost && !host.empty() && !isLoopbackName(host) &&
        std::ranges::count(access_.hosts, host) == 0)
        return refusal(403, "this server does not answer to " + inQuotes(host),
                       "If that is its name, as behind a proxy, start it with --host.");
    if (comesFromAnotherSite(head))
        return refusal(403, "web pages may not call this server");
    if (isBelow(head, "ping"))
        return pings_.admit(head);

    const std::string offered = head.header("authorization");
    const std::string_view scheme = "bearer ";
    if (!access_.token.empty() && (isBelow(head, "v1") || isBelow(head, "metrics")) &&
        !(asciiLower(offered).starts_with(scheme) &&
          isSameSecret(trimmed(offered.substr(scheme.size())), access_.token))) {
        Admission refused = refusal(401, "this needs the server's token",
                                    "Send it as `Authorization: Bearer TOKEN`. The ping key will not do.");
        refused.refusal->headers["WWW-Authenticate"] = "Bearer";
        return refused;
    }
    return {.keptBytes = isBelow(head, "v1") ? limits::messageBytes : 0};
}

Reply Router::answer(const Request& request) {
    if (isBelow(request, "ping"))
        return pings_.answer(request);
    const std::string path = fmt::format("/{}", fmt::join(request.path, "/"));
    if (!isOneOf(path, "/health /metrics /openapi.json /v1/openapi.json"))
        return answerRest(request, backend_);
    if (!isOneOf(request.method, "GET HEAD"))
        return notAllowed(request, "GET, HEAD");
    return path == "/health"    ? health(backend_.ledger())
           : path == "/metrics" ? metrics(backend_)
                                : Reply::of(openApiDocument());
}

} // namespace stillgreen::web
