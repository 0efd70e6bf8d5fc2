#include "evals/harness/sockets.h"

#include "core/base/deadline.h"
#include "core/base/files.h"

#include <cstdint>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace stillgreen::harness {
namespace {

sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET,
            .sin_port = htons(static_cast<std::uint16_t>(port)),
            .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

constexpr std::chrono::milliseconds glance{20};

} // namespace

Listener::Listener() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket_.number(), generic, size) != 0 || ::listen(socket_.number(), SOMAXCONN) != 0 ||
        ::getsockname(socket_.number(), generic, &size) != 0)
        throw Refusal(systemProblem("listen on", "127.0.0.1"));
    port_ = ntohs(address.sin_port);
}

Descriptor connectTo(int port) {
    Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address = loopback(port);
    const int on = 1;
    ::setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (::connect(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        socket.close();
    return socket;
}

CountingRelay::CountingRelay(int target)
    : thread_([this, target](const std::stop_token& stop) {
          while (!stop.stop_requested())
              if (Deadline(glance).await(listener_.descriptor(), POLLIN))
                  relay(Descriptor(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)),
                        connectTo(target), stop);
      }) {}

void CountingRelay::relay(const Descriptor& client, const Descriptor& server, const std::stop_token& stop) {
    std::array<pollfd, 2> ends{{{client.number(), POLLIN}, {server.number(), POLLIN}}};
    std::array<char, 65536> buffer{};
    for (std::size_t speaker = 1; !stop.stop_requested();) {
        if (::poll(ends.data(), ends.size(), glance.count()) <= 0)
            continue;
        const std::size_t from = ends[0].revents != 0 ? 0 : 1;
        const ssize_t count = ::read(ends.at(from).fd, buffer.data(), buffer.size());
        if (count <= 0)
            return;
        // Count before passing the answer on, or the client could end, and the count be taken, without it.
        roundTrips_ += std::exchange(speaker, from) == 0 && from == 1 ? 1 : 0;
        if (::send(ends.at(1 - from).fd, buffer.data(), count, MSG_NOSIGNAL) != count)
            return;
    }
}

} // namespace stillgreen::harness
