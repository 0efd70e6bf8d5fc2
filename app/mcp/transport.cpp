#include "app/mcp/transport.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/net/mcp_framing.h"

#include <thread>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace stillgreen::mcp {
namespace {

/// One worker answers at a time. The others take over while cancelled calls wind down.
constexpr std::size_t workerCount = 4;

/// What the reader has to know of a message before its turn.
struct Envelope {
    Cancellers requests;
    std::vector<std::string> cancelledIds;
    bool callsTool = false;
    bool isUrgent = true; ///< It holds only pings and cancellations.

    explicit Envelope(std::optional<std::string_view> message) {
        json::Document document;
        if (!message || !document.parsePart(*message))
            isUrgent = false;
        else if (const json::Value root = document.root(); root.is(json::Kind::Array))
            root.forEachItem([&](const json::Value& each) { read(each); });
        else
            read(root);
    }

    void read(const json::Value& message) {
        const std::string_view method = catching([&] { return message.at("method").text(); }).value_or("");
        // The stateless revision has no ping, and its clients check on a server with `server/discover`.
        isUrgent = isUrgent && isOneOf(method, "ping server/discover notifications/cancelled");
        callsTool = callsTool || method == "tools/call";
        if (message.has("id")) {
            if (method != "initialize")
                requests.try_emplace(message.at("id").json());
        } else if (method == "notifications/cancelled" && message.has("params")) {
            if (const json::Value parameters = message.at("params"); parameters.has("requestId"))
                cancelledIds.push_back(parameters.at("requestId").json());
        }
    }
};

/// Reads on the calling thread, and answers tool calls on workers.
class Transport {
public:
    Transport(Server& server, int input, int output) : server_(server), input_(input), output_(output) {}

    Result<void> run() {
        if (!failed_)
            return fail(systemProblem("wait for", "standard input"));
        std::vector<std::jthread> workers;
        try {
            while (workers.size() < workerCount)
                workers.emplace_back([this] { work(); });
            readToEnd();
            inbox_.close();
        } catch (...) {
            giveUp();
        }
        workers.clear();
        return catching([&] {
            if (failure_)
                std::rethrow_exception(failure_);
        });
    }

private:
    void readToEnd() {
        Framer framer;
        std::vector<char> buffer(std::size_t{1} << 16U);
        for (ssize_t count = 1; count != 0;) {
            std::array<pollfd, 2> ready{{{input_, POLLIN, 0}, {failed_.number(), POLLIN, 0}}};
            if (::poll(ready.data(), ready.size(), -1) < 0 && errno == EINTR)
                continue;
            if (ready.back().revents != 0)
                return;
            count = ::read(input_, buffer.data(), buffer.size());
            if (count < 0 && errno != EINTR && errno != EAGAIN)
                throw Refusal(systemProblem("read", "standard input"));
            // The last message may lack its newline.
            framer.feed(count == 0 ? "\n" : std::string_view(buffer.data(), std::max<ssize_t>(count, 0)),
                        [&](std::optional<std::string_view> message) { receive(message); });
        }
    }

    void receive(std::optional<std::string_view> message) {
        Envelope envelope(message);
        for (const std::string& id : envelope.cancelledIds)
            inbox_.cancel(id);
        if (envelope.isUrgent || (!envelope.callsTool && inbox_.isIdle()))
            send(server_.answer(message));
        else
            inbox_.add({std::optional<std::string>(message), std::move(envelope.requests)});
    }

    void work() noexcept {
        try {
            while (const Inbox::Turn turn = inbox_.next()) {
                send(server_.answer(turn->text, turn->requests));
                inbox_.finish(turn);
            }
        } catch (...) {
            giveUp();
        }
    }

    void send(const std::string& line) {
        if (line.empty())
            return;
        const std::scoped_lock lock(writing_);
        if (!writeAll(output_, line + '\n'))
            throw Refusal(systemProblem("write", "standard output"));
    }

    /// Keeps the exception that is being handled for `run`, and stops the reader and the workers.
    void giveUp() {
        std::call_once(firstFailure_, [&, failure = std::current_exception()] { failure_ = failure; });
        inbox_.abandon();
        ::eventfd_write(failed_.number(), 1);
    }

    Server& server_;
    int input_;
    int output_;
    Inbox inbox_;
    std::mutex writing_;
    std::once_flag firstFailure_;
    std::exception_ptr failure_;
    Descriptor failed_{::eventfd(0, EFD_CLOEXEC)}; ///< Becomes readable once `failure_` is set.
};

} // namespace

Result<void> serve(Server& server, int input, int output) {
    return Transport(server, input, output).run();
}

} // namespace stillgreen::mcp
