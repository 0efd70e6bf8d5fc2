#include "app/http/daemon.h"

#include "app/http/pages.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/net/url.h"

#include <microhttpd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <limits>
#include <thread>

#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

namespace stillgreen::web {
namespace {

/// The state of one request, from its headers to the end of its reply.
struct Exchange {
    Request request;
    Admission admission;
    std::size_t bodyBytes = 0;
    std::size_t bufferedBytes = 0;
    bool foundNoRoom = false;
    bool isWhole = false;
    std::optional<Reply> reply; ///< Empty if no worker could answer.

    /// The keywords to search a long body for. The body is truncated only after a worker has looked them up.
    std::future<std::optional<std::vector<std::string>>> keywords;
    bool isWantedPing = false;

    std::size_t maxBytes() const {
        return admission.cutsBody ? std::numeric_limits<std::size_t>::max() : admission.keptBytes;
    }
    bool needsKeywords() const {
        return request.body.size() > admission.keptBytes && !request.bodyIsCut && !keywords.valid();
    }
    /// Buffers the next piece of the body. `allBuffered` counts the bytes that all exchanges hold. The limit
    /// on that total never refuses a small body, or one that gets truncated.
    void take(std::string_view piece, std::size_t& allBuffered) {
        constexpr std::size_t smallBytes = 65'536;
        constexpr std::size_t mostBuffered = 128 * limits::mebibyte;
        bodyBytes += piece.size();
        if (bodyBytes > maxBytes() || foundNoRoom)
            return;
        const bool isLarge = !admission.cutsBody && request.body.size() > smallBytes;
        foundNoRoom = (isLarge && allBuffered > mostBuffered) || !unlessExhausted([&] {
                          request.body += piece;
                          searchAndCut(piece);
                          return Result<void>();
                      });
        if (foundNoRoom)
            std::string().swap(request.body);
        allBuffered += request.body.size() - std::exchange(bufferedBytes, request.body.size());
    }
    /// Searches a long body for keywords, and then drops its middle. `piece` is its newest part.
    void searchAndCut(std::string_view piece) {
        if (request.bodyIsCut) {
            request.search.add(piece);
        } else if (keywords.valid() &&
                   keywords.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
            const std::optional<std::vector<std::string>> wanted = keywords.get();
            isWantedPing = wanted.has_value();
            request.search = KeywordSearch(wanted.value_or(std::vector<std::string>()));
            request.search.add(request.body);
            request.bodyIsCut = true;
        }
        if (request.bodyIsCut)
            request.body.erase(admission.keptBytes / 2, request.body.size() - admission.keptBytes);
    }
    Reply tooLarge() const {
        return Reply::about({ProblemCode::Limit, "the body is larger than " + counted(maxBytes(), "byte")});
    }
};

Reply tooBusy() {
    Reply reply = Reply::about({.code = ProblemCode::Limit,
                                .message = "the server has no room for this just now",
                                .help = "Try again."},
                               503);
    reply.headers["Retry-After"] = "5";
    return reply;
}

int socketOf(MHD_Connection* connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

std::string peerOf(MHD_Connection* connection) {
    std::array<char, NI_MAXHOST> name{};
    const sockaddr* address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    ::getnameinfo(address, address->sa_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in),
                  name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
    return name.data();
}

/// Joins the values of a repeated header, so that a client's own value cannot hide the one that a proxy
/// added.
void addHeader(Request& request, const std::string& name, std::string_view value) {
    const auto [header, isNew] = request.headers.try_emplace(name, value);
    if (!isNew && header->second != value)
        header->second.append(name == "cookie" ? "; " : ", ").append(value);
}

Request headOf(MHD_Connection* connection, std::string_view path, const char* method) {
    Request request{.method = method, .peer = peerOf(connection), .socket = socketOf(connection)};
    for (const std::string_view part : split(path, "/"))
        if (!part.empty())
            request.path.push_back(repairUtf8(http::percentDecoded(part)));
    request.depth = std::max<std::ptrdiff_t>(std::ranges::count(path, '/'), 1) - 1;
    const MHD_KeyValueIterator keep = [](void* into, MHD_ValueKind kind, const char* name,
                                         const char* value) {
        Request& own = *static_cast<Request*>(into);
        const std::string_view text = value != nullptr ? value : "";
        if (kind == MHD_HEADER_KIND)
            addHeader(own, asciiLower(name), text);
        else
            own.query.emplace(http::percentDecoded(name), http::percentDecoded(text));
        return MHD_YES;
    };
    for (const MHD_ValueKind kind : {MHD_HEADER_KIND, MHD_GET_ARGUMENT_KIND})
        MHD_get_connection_values(connection, kind, keep, &request);
    return request;
}

MHD_Result send(MHD_Connection* connection, const Request& request, Reply reply) {
    reply = asPageForPeople(request, std::move(reply));
    MHD_Response* response =
        MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY);
    if (response == nullptr)
        return MHD_NO;
    // A green that a cache kept is what this program exists to prevent.
    reply.headers.insert({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
    for (const auto& [name, value] : reply.headers)
        MHD_add_response_header(response, name.c_str(), value.c_str());
    const MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

} // namespace

struct Daemon::Callbacks {
    /// libmicrohttpd calls this with the headers, then with each piece of the body, then with an empty piece.
    static MHD_Result onRequest(void* self, MHD_Connection* connection, const char* path, const char* method,
                                const char* /*version*/, const char* piece, std::size_t* pieceBytes,
                                void** state) noexcept try {
        Daemon& daemon = *static_cast<Daemon*>(self);
        if (*state == nullptr) {
            *state = new Exchange{headOf(connection, path, method)};
            return admit(daemon, connection, *static_cast<Exchange*>(*state));
        }
        Exchange& exchange = *static_cast<Exchange*>(*state);
        if (*pieceBytes > 0) {
            takePiece(daemon, connection, exchange, {piece, std::exchange(*pieceBytes, 0)});
            return MHD_YES;
        }
        if (!std::exchange(exchange.isWhole, true)) {
            ++daemon.answering_;
            if (exchange.bodyBytes > exchange.maxBytes())
                exchange.reply = exchange.tooLarge();
            else if (!exchange.foundNoRoom)
                return handOver(daemon, connection, exchange);
        }
        daemon.connections_.setClientsTurn(socketOf(connection), true);
        return send(connection, exchange.request, exchange.reply ? std::move(*exchange.reply) : tooBusy());
    } catch (const std::exception&) {
        return MHD_NO;
    }

    /// No reply can be sent in the middle of a body, so the rest of a long one is read and dropped.
    static void takePiece(Daemon& daemon, MHD_Connection* connection, Exchange& exchange,
                          std::string_view piece) {
        const std::size_t mebibytesBefore = exchange.bodyBytes / limits::mebibyte;
        exchange.take(piece, daemon.bufferedBytes_);
        if (exchange.needsKeywords())
            askForKeywords(daemon, connection, exchange);
        // A long ping's timeout restarts with each mebibyte, so that no ping is lost just for its size.
        if (exchange.isWantedPing && exchange.bodyBytes / limits::mebibyte > mebibytesBefore)
            daemon.connections_.setClientsTurn(socketOf(connection), true);
    }

    /// The library reads no more from the connection until the worker has answered. It may still pass on what
    /// it has read already, so the worker gets a copy of the head and does not touch the exchange.
    static void askForKeywords(Daemon& daemon, MHD_Connection* connection, Exchange& exchange) {
        using Keywords = std::optional<std::vector<std::string>>;
        const auto promise = std::make_shared<std::promise<Keywords>>();
        const auto resumeWith = [promise, connection](Keywords keywords) {
            promise->set_value(std::move(keywords));
            MHD_resume_connection(connection);
        };
        const Request head{exchange.request.method, exchange.request.path, exchange.request.query};
        std::function<void()> task = [&daemon, head, resumeWith] {
            Keywords keywords;
            try {
                keywords = daemon.router_.keywordsFor(head);
            } catch (const std::exception&) {
                // The body is then cut without a search, and its run says so.
            }
            resumeWith(std::move(keywords));
        };
        exchange.keywords = promise->get_future();
        if (!suspendFor(daemon.urgentWorkers_, connection, std::move(task)))
            resumeWith(std::nullopt);
    }

    /// Suspends the connection, for `task` to resume. False if no worker can take the task.
    static bool suspendFor(WorkerPool& workers, MHD_Connection* connection, std::function<void()> task) {
        MHD_suspend_connection(connection);
        return unlessExhausted([&]() -> Result<bool> { return workers.submit(std::move(task)); })
            .value_or(false);
    }

    /// Gives a complete request to a worker. libmicrohttpd leaves the connection alone until it is resumed,
    /// and then calls `onRequest` once more.
    static MHD_Result handOver(Daemon& daemon, MHD_Connection* connection, Exchange& exchange) {
        // A request that waits this long for a worker is skipped, since its client has probably given up.
        const Deadline worthBeginning(std::chrono::seconds(20));
        std::function<void()> task = [&daemon, connection, &exchange, worthBeginning] {
            try {
                if (!worthBeginning.passed())
                    exchange.reply = daemon.router_.answer(exchange.request);
            } catch (const std::exception&) {
                // A request that has no reply gets a 503.
            }
            MHD_resume_connection(connection);
        };
        daemon.connections_.setClientsTurn(socketOf(connection), false);
        WorkerPool& workers = exchange.admission.isUrgent ? daemon.urgentWorkers_ : daemon.otherWorkers_;
        if (!suspendFor(workers, connection, std::move(task)))
            MHD_resume_connection(connection);
        return MHD_YES;
    }

    static MHD_Result admit(Daemon& daemon, MHD_Connection* connection, Exchange& exchange) {
        exchange.admission = daemon.router_.admit(exchange.request);
        daemon.connections_.setClient(exchange.request.socket, exchange.request.peer);
        if (exchange.admission.refusal)
            return send(connection, exchange.request, *exchange.admission.refusal);
        const auto announced =
            static_cast<std::size_t>(parseInteger(exchange.request.header("content-length")).value_or(0));
        return announced > exchange.maxBytes() ? send(connection, exchange.request, exchange.tooLarge())
                                               : MHD_YES;
    }

    static void onCompleted(void* self, MHD_Connection* /*connection*/, void** state,
                            MHD_RequestTerminationCode /*why*/) {
        const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(std::exchange(*state, nullptr)));
        if (!exchange)
            return;
        Daemon& daemon = *static_cast<Daemon*>(self);
        daemon.bufferedBytes_ -= exchange->bufferedBytes;
        if (exchange->isWhole)
            --daemon.answering_;
    }

    static void onConnection(void* self, MHD_Connection* connection, void** /*state*/,
                             MHD_ConnectionNotificationCode code) noexcept try {
        Connections& connections = static_cast<Daemon*>(self)->connections_;
        if (code == MHD_CONNECTION_NOTIFY_STARTED)
            connections.opened(socketOf(connection), peerOf(connection));
        else
            connections.closed(socketOf(connection));
    } catch (const std::bad_alloc&) {
        ::shutdown(socketOf(connection), SHUT_RDWR);
    }

    /// Turns off libmicrohttpd's percent-decoding. A path is decoded only after it has been split, so that a
    /// lane's id may hold a slash.
    static std::size_t leaveEncoded(void* /*self*/, MHD_Connection* /*connection*/, char* text) {
        return std::strlen(text);
    }
};

Daemon::Daemon(Descriptor socket, Router& router, Connections& connections, Certificate certificate)
    : router_(router), connections_(connections), certificate_(std::move(certificate)) {
    const bool isSecure = !certificate_.key.empty();
    // The library's epoll loop is not used, since it goes back to sleep when exactly 128 sockets are ready.
    daemon_ = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (isSecure ? MHD_USE_TLS : 0), 0, nullptr,
        nullptr, &Callbacks::onRequest, this, MHD_OPTION_LISTEN_SOCKET,
        ::fcntl(socket.number(), F_DUPFD_CLOEXEC, 0), MHD_OPTION_CONNECTION_LIMIT, Connections::hardMost,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, headerBytes, MHD_OPTION_NOTIFY_COMPLETED, &Callbacks::onCompleted,
        this, MHD_OPTION_NOTIFY_CONNECTION, &Callbacks::onConnection, this, MHD_OPTION_UNESCAPE_CALLBACK,
        &Callbacks::leaveEncoded, this, isSecure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END,
        certificate_.chain.c_str(), MHD_OPTION_HTTPS_MEM_KEY, certificate_.key.c_str(),
        MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1", MHD_OPTION_END);
    if (daemon_ != nullptr)
        return;
    Problem problem{.code = ProblemCode::Io, .message = "the server could not be started"};
    if (isSecure)
        problem.help = "Check that --cert and --key are PEM files that belong together, with no passphrase.";
    throw Refusal(std::move(problem));
}

Daemon::~Daemon() {
    // The library cannot stop while a worker has a connection. A request that comes now gets a 503.
    urgentWorkers_.close();
    otherWorkers_.close();
    for (const Deadline deadline(std::chrono::seconds(5)); answering_ > 0 && !deadline.passed();)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MHD_stop_daemon(daemon_);
}

} // namespace stillgreen::web
