#include "core/net/mcp_client.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/json/tree.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace stillgreen::mcp {
namespace {

[[noreturn]] void refuse(std::string message) {
    throw Refusal({.code = ProblemCode::Probe,
                   .message = std::move(message),
                   .help = "Try the server's command by hand."});
}

Json identity() {
    return {{"name", "stillgreen"}, {"version", version()}};
}

process::Command commandFor(Launch launch, int socket) {
    // Pass on only these variables, since the others may hold secrets that the server does not need.
    for (const char* name : {"HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"})
        if (const std::string value = environmentValue(name); !value.empty())
            launch.environment.try_emplace(name, value);
    return {.arguments = std::move(launch.command),
            .environment = std::move(launch.environment),
            .folder = std::move(launch.folder),
            .input = socket,
            .output = socket,
            .error = process::noStream,
            .closesOtherDescriptors = true,
            .ownGroup = true};
}

} // namespace

Client::Server::Server(const Launch& launch) {
    // Use a socket and not a pipe, so that writing to a server that has exited raises no SIGPIPE.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Refusal(systemProblem("start", launch.command.front()));
    socket = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);

    if (!child.emplace(commandFor(launch, theirs.number())))
        throw Refusal(systemProblem("start", launch.command.front()));
}

Client::Server::~Server() {
    // Closing the server's input asks it to exit. Give it a moment to do so before it is killed.
    ::shutdown(socket.number(), SHUT_WR);
    std::ignore = Deadline(std::chrono::milliseconds(30)).await(socket.number(), POLLRDHUP);
}

Client::Client(Launch launch, Deadline deadline) : launch_(std::move(launch)), deadline_(deadline) {
    server_.emplace(launch_);
    negotiate();
}

void Client::negotiate() {
    const Deadline halfway(deadline_.left() / 2);
    const std::optional<json::Value> answer = ask("server/discover", Json::object(), halfway);
    if (answer && answer->has("result"))
        return;
    // Fall back to the handshake. A server that needs one may answer `server/discover` with any error, ignore
    // it, or exit, in which case it is started again. A server whose stateless revision is newer than ours
    // may accept the handshake too.
    if (!answer && !halfway.passed())
        server_.emplace(launch_);
    shakeHands();
}

void Client::shakeHands() {
    stateless_ = false;
    if (!request("initialize", {{"protocolVersion", handshakeRevisions.front()},
                                {"capabilities", Json::object()},
                                {"clientInfo", identity()}})
             .has("result"))
        refuse("the MCP server speaks no revision of the protocol that this release does");
    send({{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}});
}

json::Value Client::request(std::string_view method, Json parameters) {
    const std::optional<json::Value> answer = ask(method, std::move(parameters), deadline_);
    if (!answer)
        refuse(fmt::format("the MCP server {} {}",
                           deadline_.passed() ? "took too long to answer" : "stopped before it answered",
                           method));
    return *answer;
}

std::optional<json::Value> Client::ask(std::string_view method, Json parameters, Deadline deadline) {
    if (stateless_)
        parameters["_meta"] = {
            {revisionKey, statelessRevision}, {capabilitiesKey, Json::object()}, {clientKey, identity()}};
    send({{"jsonrpc", "2.0"}, {"id", ++lastId_}, {"method", method}, {"params", std::move(parameters)}});
    while (receive(deadline)) {
        const json::Value message = message_.root();
        const std::string id = message.has("id") ? message.at("id").json() : "";
        if (!message.has("method") && id == std::to_string(lastId_))
            return message;
        if (!message.has("method") || id.empty())
            continue;
        Json reply{{"jsonrpc", "2.0"}, {"id", Json::parse(id)}};
        if (message.textAt("method") == "ping")
            reply["result"] = Json::object();
        else
            reply["error"] = {{"code", ErrorCode::UnknownMethod}, {"message", "This client only reads."}};
        send(reply);
    }
    return std::nullopt;
}

void Client::send(const Json& message) {
    const std::string line = json::compact(message) + '\n';
    // A failed write is not reported here. The caller sees it as a missing response.
    for (std::string_view rest = line; !rest.empty() && deadline_.await(server_->socket.number(), POLLOUT);) {
        const ssize_t sent =
            ::send(server_->socket.number(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN)
            return;
        rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
}

/// Parses the next JSON-RPC message into `message_`, and skips lines that are not one. False if the server
/// closed its output, or the deadline passed.
bool Client::receive(Deadline deadline) {
    std::deque<std::string>& messages = server_->messages;
    for (std::array<char, 65536> buffer; true;) {
        for (; !messages.empty(); messages.pop_front()) {
            if (message_.parsePart(messages.front()) && message_.root().has("jsonrpc")) {
                messages.pop_front();
                return true;
            }
        }
        if (!deadline.await(server_->socket.number(), POLLIN))
            return false;
        const ssize_t count = ::read(server_->socket.number(), buffer.data(), buffer.size());
        if (count <= 0)
            return false;
        server_->framer.feed(
            {buffer.data(), static_cast<std::size_t>(count)}, [&](std::optional<std::string_view> line) {
                if (!line)
                    throw Refusal({ProblemCode::Limit, "the MCP server sent a message of over 16 MiB"});
                messages.push_back(json::withLongNumbersQuoted(*line));
            });
    }
}

} // namespace stillgreen::mcp
