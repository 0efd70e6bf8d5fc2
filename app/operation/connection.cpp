#include "app/operation/connection.h"

#include "app/config/saved_logins.h"
#include "app/operation/own_server.h"
#include "app/operation/protocol.h"
#include "app/remote/remote_ledger.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/net/http_reuse.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

Problem refusalIn(const http::Response& response, const std::string& url, bool hadToken) {
    const std::string origin = http::originOf(url);
    const std::optional<Problem> told = protocol::decodeProblem(response.body);
    if (response.status == 401)
        return {.code = ProblemCode::Forbidden,
                .message = origin + (hadToken ? " does not accept this token" : " needs a token"),
                .help = fmt::format(
                    "Set STILLGREEN_TOKEN to a token of that server, or save one with `stillgreen login {}`.",
                    origin)};
    if (told && response.status == 404 && told->message == "there is no such route")
        return {.code = ProblemCode::UnsupportedVersion,
                .message = origin + " runs an earlier release of Stillgreen, or the URL's path is wrong",
                .help = "Upgrade the server before its clients."};
    return told.value_or(Problem{
        ProblemCode::Io, fmt::format("{} answered {}, and not as Stillgreen does", origin, response.status)});
}

} // namespace

ServerConnection::ServerConnection(Settings settings)
    : settings_(std::move(settings)), origin_(http::originOf(settings_.url)) {
    settings_.url.erase(settings_.url.find_last_not_of('/') + 1);
    usable_ = findToken();
}

Result<void> requireServerUrl(const std::string& url) {
    if (http::originOf(url).empty() || url.find_first_of("@?#") != std::string::npos)
        return fail(ProblemCode::Usage,
                    "a server is named by a plain HTTP or HTTPS URL, with no user, password or query",
                    "Write it like https://green.example.com.");
    return {};
}

Result<void> ServerConnection::findToken() {
    TRY(requireServerUrl(url()));
    std::string& token = settings_.token;
    if (token.empty())
        token = trimmed(environmentValue("STILLGREEN_TOKEN"));
    if (token.empty())
        token = TRY(findLogin(url()));
    if (std::ranges::any_of(token, [](unsigned char each) { return each < ' '; }))
        return fail(ProblemCode::Usage, "the token holds a line break or another control character");

    const bool isLoopback = http::isLoopbackName(http::hostIn(url()));
    if (const std::optional<own_server::Access> own =
            token.empty() ? own_server::accessTo(url()) : std::nullopt) {
        token = own->token;
        connectTo_ = own->authority;
    } else if (isLoopback) {
        // A proxy from the environment would take the token off this machine.
        connectTo_ = origin_.substr(origin_.find("://") + 3);
    } else if (!token.empty() && origin_.starts_with("http:") && !settings_.isInsecure) {
        return fail(ProblemCode::Usage,
                    fmt::format("the token would cross the network to {} without TLS", origin_),
                    "Use an https:// URL. If the network can be trusted, give --insecure.");
    }
    return {};
}

Result<std::string> ServerConnection::post(std::string_view path, std::string body, Deadline deadline) const {
    return bodyOf(TRY(send(path, std::move(body), deadline)));
}

Result<http::Response> ServerConnection::send(std::string_view path, std::string body,
                                              Deadline deadline) const {
    TRY(usable_);
    if (body.size() > limits::messageBytes)
        return fail(ProblemCode::Limit, "a request to a server may hold at most 16 MiB",
                    "Send it in parts, or run the command on the server's own machine.");
    http::Request exchange{.url = url() + std::string(path),
                           .headers = {"Content-Type: application/json", "Expect:", "Accept:"},
                           .body = std::move(body),
                           .authorities = settings_.caFile,
                           .deadline = deadline,
                           .maxBytes = limits::fileBytes,
                           .connectTo = connectTo_};
    if (!token().empty())
        exchange.headers.push_back("Authorization: Bearer " + token());
    // Any request but a read may be a write, which a kept connection could repeat.
    if (path != ledgerReadPath)
        return http::exchange(exchange);
    // The answer to a read is compressed already, and a follower would send this header every second.
    exchange.headers.emplace_back("Accept-Encoding:");
    return http::exchangeOnKeptConnection(exchange);
}

Result<std::string> ServerConnection::bodyOf(http::Response response) const {
    if (response.status != 200)
        return fail(refusalIn(response, url(), !token().empty()));
    return std::move(response.body);
}

} // namespace stillgreen
