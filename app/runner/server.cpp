#include "app/runner/server.h"

#include "app/config/ping_key.h"
#include "app/operation/client_operations.h"
#include "app/operation/connection.h"
#include "app/operation/protocol.h"
#include "app/runner/report_runs.h"
#include "core/base/files.h"
#include "core/base/folders.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/events/event_kinds.h"
#include "core/net/http_client.h"

#include <fmt/format.h>

#include <filesystem>

namespace stillgreen {
namespace {

Result<std::string> eventsUrlOf(const std::string& url) {
    if (http::originOf(url).empty())
        return fail(ProblemCode::Usage, "the server's address is not an HTTP or HTTPS URL");
    std::string path = http::pathOf(url);
    path.erase(path.find_last_not_of('/') + 1);
    if (path.ends_with("/ping"))
        path.erase(path.rfind('/'));
    if (!contains(path, "/ping/"))
        path += "/ping/" + percentEncoded(TRY(PingKey::load()).text());
    return http::withPath(url, path.ends_with("/events") ? path : path + "/events");
}

/// Removes a run's output. A proxy may refuse a job's output for its size, or take it for an attack. The
/// outcome matters more.
Event withoutOutput(Event event) {
    if (auto* run = std::get_if<Run>(&event)) {
        run->outputIsCut = run->outputIsCut || !run->output.empty();
        run->output.clear();
    }
    return event;
}

std::string bodyOf(std::span<const Event> events) {
    std::string lines;
    for (const Event& event : events)
        lines += eventLine(event) + '\n';
    return lines;
}

/// Whether the response confirms that the events are stored. Status 200 is not enough, since a proxy's login
/// page has it too.
bool saysStored(const http::Response& response) {
    return response.status == 200 && (response.body == "OK" || response.body.starts_with("OK\n{"));
}

/// Whether the status may mean that the server rejected these events. A proxy may also give such a status to
/// every request.
bool mayBeAboutBody(const http::Response& response) {
    return response.status == 400 || response.status == 403 || response.status == 413 ||
           response.status == 422;
}

/// Whether the answer to a post with no events came from a server that knows the key.
bool showsWayIsOpen(const http::Response& response) {
    return saysStored(response) || (response.status == 400 && contains(response.body, "no run events"));
}

Problem problemIn(const http::Response& response, const std::string& url) {
    // A proxy's error page may repeat the path, which has the key in it.

    std::string message = fmt::format("{} answered {}", http::originOf(url), response.status);
    if (!contains(response.body, "/ping/"))
        message += ' ' + inQuotes(trimmed(response.body));
    if (response.status == 404)
        message += ", so check the ping key";
    return {.code = ProblemCode::Io, .message = std::move(message)};
}

Result<http::Response> sendWithKey(const ServerAddress& server, std::span<const Event> events,
                                   Briefing::Scope wanted, Deadline deadline) {
    std::vector<std::string> headers{"Content-Type: application/x-ndjson"};
    if (wanted != Briefing::Scope::Nothing)
        headers.push_back(fmt::format("{}: {}", briefingHeader, nameOf(wanted)));
    return http::exchange({.url = server.url,
                           .headers = headers,
                           .body = bodyOf(events),
                           .authorities = server.caFile,
                           .deadline = deadline,
                           .maxBytes = limits::mebibyte});
}

/// Sends a request with the user's token. `isRefused` says only that the failure may be about the request.
Result<PostResult> sendWithToken(const ServerAddress& server, Request request, Deadline deadline) {
    const ServerConnection connection({server.url, server.caFile, server.isInsecure});
    request.options.format = Format::Json;
    const http::Response response =
        TRY(connection.send(protocol::path, TRY(protocol::encode(request)), deadline));
    const Result<std::string> body = connection.bodyOf(response);
    if (!body)
        return PostResult{fail(body.error()), mayBeAboutBody(response)};
    const Result<Reply> reply = protocol::decodeReply(*body, {});
    if (!reply)
        return fail(ProblemCode::Io, fmt::format("{} did not answer as Stillgreen does", server.url));
    return PostResult{jsonTextOf(*reply)};
}

/// Posts once. `isRefused` says only that the failure may be about the events.
Result<PostResult> postOnce(const ServerAddress& server, std::span<const Event> events,
                            Briefing::Scope wanted, Deadline deadline) {
    if (server.usesToken) {
        const auto lines = transformed(events, [](const Event& event) { return eventLine(event); });
        return sendWithToken(server, Request::of(ReportRuns{lines, wanted}), deadline);
    }
    const http::Response response = TRY(sendWithKey(server, events, wanted, deadline));
    if (saysStored(response))
        return PostResult{response.body.substr(2)};
    return PostResult{fail(problemIn(response, server.url)), mayBeAboutBody(response)};
}

Result<bool> knowsSender(const ServerAddress& server, Deadline deadline) {
    if (server.usesToken)
        return TRY(sendWithToken(server, Request::of(WhoAmI()), deadline)).rest.has_value();
    return showsWayIsOpen(TRY(sendWithKey(server, {}, Briefing::Scope::Nothing, deadline)));
}

/// Fails if the server gives no answer.
Result<PostResult> tryToPost(const ServerAddress& server, std::span<const Event> events,
                             Briefing::Scope wanted, Deadline deadline) {
    PostResult posted = TRY(postOnce(server, events, wanted, deadline));
    if (posted.isRefused)
        posted.isRefused = TRY(knowsSender(server, deadline));
    if (posted.isRefused && events.size() == 1)
        return postOnce(server, std::array{withoutOutput(events.front())}, wanted, deadline);
    return posted;
}

/// It tells a user's few tokens apart, and is too short to single out a guess.
std::string hashOfTokenVariable() {
    const std::string token = environmentValue("STILLGREEN_TOKEN");
    return trimmed(token).empty() ? "" : sha256(trimmed(token)).substr(0, 8);
}

} // namespace

ServerAddress ServerAddress::withToken(std::string url, std::string caFile, bool isInsecure) {
    url.erase(url.find_last_not_of('/') + 1);
    return {std::move(url), "", std::move(caFile), true, isInsecure, hashOfTokenVariable()};
}

Result<ServerAddress> ServerAddress::resolved() const {
    if (usesToken) {
        ServerAddress present = withToken(url, caFile, isInsecure);
        if (present.tokenHash.empty() || present.tokenHash == tokenHash)
            return present;
        return fail(
            ProblemCode::Usage,
            fmt::format("$STILLGREEN_TOKEN may not be meant for {0}. If it is, give --server {0}", url));
    }
    ServerAddress now = *this;
    if (std::error_code error; std::filesystem::is_regular_file(urlFile, error)) {
        const std::string inFile = readUrlFile(urlFile).value_or(url);
        if (url.empty() || http::originOf(inFile) == http::originOf(url))
            now.url = inFile;
    }
    now.url = TRY(eventsUrlOf(now.url));
    return now;
}

bool ServerAddress::isSameServerAs(const ServerAddress& other) const {
    return url.substr(0, url.rfind("/ping/")) == other.url.substr(0, other.url.rfind("/ping/"));
}

Result<std::string> readUrlFile(const std::string& file) {
    const Input input = TRY(readInput(file));
    if (trimmed(input.text).empty())
        return fail({ProblemCode::Usage, "this file holds no URL", {.file = file}});
    return std::string(trimmed(input.text));
}

PostResult postEvents(const ServerAddress& server, std::span<const Event> events, Briefing::Scope wanted,
                      Deadline deadline) {
    const Result<PostResult> posted = tryToPost(server, events, wanted, deadline);
    return posted ? *posted : PostResult{fail(posted.error())};
}

} // namespace stillgreen
