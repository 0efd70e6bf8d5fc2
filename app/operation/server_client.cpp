#include "app/operation/server_client.h"

#include "app/operation/own_server.h"
#include "app/operation/protocol.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/net/http_client.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

Problem refusalIn(const http::Response& response, const std::string& origin) {
    const std::optional<Problem> told = protocol::decodeProblem(response.body);
    if (response.status == 401)
        return {.code = ProblemCode::Forbidden,
                .message = origin + " needs a token",
                .help = "Set STILLGREEN_TOKEN to its token. One that it made is in server.token, beside its "
                        "config.yaml."};
    if (told && response.status == 404 && told->message == "there is no such route")
        return {.code = ProblemCode::UnsupportedVersion,
                .message = origin + " runs an earlier release of Stillgreen, or the URL's path is wrong",
                .help = "Upgrade the server before its clients."};
    return told.value_or(Problem{
        ProblemCode::Io, fmt::format("{} answered {}, and not as Stillgreen does", origin, response.status)});
}

} // namespace

Result<Reply> ServerClient::run(const Request& request) const {
    const std::string origin = http::originOf(url_);
    if (origin.empty())
        return fail(ProblemCode::Usage, "--server takes an HTTP or HTTPS URL");
    http::Request exchange{.url = url_.substr(0, url_.find_last_not_of('/') + 1).append(protocol::path),
                           .headers = {"Content-Type: application/json"},
                           .authorities = caFile_,
                           .deadline = Deadline(std::chrono::seconds(30)),
                           .maxBytes = limits::fileBytes};
    exchange.body = TRY(protocol::encode(request));
    if (const std::string token = environmentValue("STILLGREEN_TOKEN"); !token.empty()) {
        exchange.headers.push_back("Authorization: Bearer " + token);
    } else if (const std::optional<own_server::Access> own = own_server::accessTo(url_)) {
        exchange.headers.push_back("Authorization: Bearer " + own->token);
        exchange.connectTo = own->authority;
    }
    const http::Response response = TRY(http::exchange(exchange));
    if (response.status == 200)
        if (Result<Reply> reply = protocol::decodeReply(response.body, request.options.format))
            return reply;
    return fail(refusalIn(response, origin));
}

} // namespace stillgreen
