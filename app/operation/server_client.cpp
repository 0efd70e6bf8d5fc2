#include "app/operation/server_client.h"

#include "app/operation/client_operations.h"
#include "app/operation/json_arguments.h"
#include "app/operation/protocol.h"
#include "app/remote/remote_ledger.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// It is longer than the server's own wait for its ledger, so that the server can say what it waited for.
constexpr Duration requestTimeout = std::chrono::seconds(60);

Result<Reply> send(const ServerConnection& connection, Request request, std::span<const Operation> known,
                   Duration timeout = requestTimeout) {
    request.options.server = connection.url();
    const std::string body =
        TRY(connection.post(protocol::path, TRY(protocol::encode(request)), Deadline(timeout)));
    Result<Reply> reply = protocol::decodeReply(body, known);
    if (!reply)
        return fail(ProblemCode::Io, fmt::format("{} did not answer as Stillgreen does", connection.url()));
    return reply;
}

/// Sends a request, and reads the JSON of its reply with `decode`.
template <class Decode>
auto ask(const ServerConnection& connection, Request request, Duration timeout, Decode decode)
    -> Result<std::invoke_result_t<Decode, const json::Value&>> {
    request.options.format = Format::Json;
    return readReply(TRY(send(connection, std::move(request), {}, timeout)), decode);
}

Ledger ledgerAt(const std::shared_ptr<const ServerConnection>& connection) {
    const auto post = [connection](std::string_view path, std::string body, Deadline deadline) {
        return connection->post(path, std::move(body), deadline);
    };
    const auto append = [connection](const std::vector<Event>& events, Duration timeout) {
        return ask(*connection, Request::of(AppendEvents{events}), timeout, readAppended);
    };
    return remoteLedger(connection->url(), connection->token(), post, append);
}

} // namespace

ServerClient::ServerClient(ServerConnection::Settings settings, Caller here, std::span<const Operation> known)
    : connection_(std::make_shared<const ServerConnection>(std::move(settings))), here_(std::move(here)),
      known_(known), ledger_(ledgerAt(connection_)) {}

Context ServerClient::contextFor(const Request& request) const {
    Context context{here_, request.options, ledger_, nullptr, this};
    context.options.server = connection_->url();
    return context;
}

Result<Reply> ServerClient::run(const Request& request) const {
    const Place place = request.operation->reach.place;
    if (place == Place::Host)
        return fail(onlyOnHost(*request.operation));
    if (place == Place::Server && !namesPath(request))
        return send(*connection_, request, known_);
    return answer(request, contextFor(request));
}

Result<Reply> ServerClient::runWithin(const Request& request, Duration timeout) const {
    return send(*connection_, request, known_, timeout);
}

Result<Caller> ServerClient::whoAmI() const {
    return ask(*connection_, Request::of(WhoAmI()), std::chrono::seconds(10), readCaller);
}

std::string namedServer(const Options& options) {
    return options.server.empty() && !options.db ? environmentValue("STILLGREEN_SERVER") : options.server;
}

Problem onlyOnHost(const Operation& operation) {
    return {.code = ProblemCode::Usage,
            .message = fmt::format("`{}` is done only on the server's own machine", operation.name),
            .help = "Run it there, with no --server and no $STILLGREEN_SERVER. For a ledger on this machine, "
                    "give --db."};
}

} // namespace stillgreen
