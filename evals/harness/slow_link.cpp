#include "evals/harness/slow_link.h"

#include "core/base/deadline.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace stillgreen::harness {
namespace {

constexpr std::chrono::milliseconds stopCheckInterval{20};

struct Packet {
    Deadline arrival;
    int socket = -1;
    std::string bytes; ///< Empty for the end of the connection.
};

} // namespace

SlowLink::SlowLink(int target, std::chrono::milliseconds roundTrip)
    : roundTrip_(roundTrip), accepting_([this, target](const std::stop_token& stop) {
          std::vector<std::jthread> carriers;
          while (!stop.stop_requested())
              if (Deadline(stopCheckInterval).await(listener_.descriptor(), POLLIN))
                  carriers.emplace_back(
                      [this, target, stop,
                       client = ::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)] {
                          carry(Descriptor(client), connectTo(target), stop);
                      });
      }) {}

void SlowLink::carry(const Descriptor& client, const Descriptor& server, const std::stop_token& stop) {
    ++connections_;
    ++roundTrips_;
    const int on = 1;
    ::setsockopt(client.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    std::this_thread::sleep_for(roundTrip_);

    const std::array sockets{client.number(), server.number()};
    std::array<pollfd, 2> ends{{{sockets[0], POLLIN}, {sockets[1], POLLIN}}};
    std::array<char, 65536> buffer{};
    std::deque<Packet> travelling;
    for (std::size_t speaker = 1; server.number() >= 0 && !stop.stop_requested();) {
        for (; !travelling.empty() && travelling.front().arrival.passed(); travelling.pop_front()) {
            const auto& [arrival, socket, bytes] = travelling.front();
            if (bytes.empty() ||
                ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes))
                return;
        }
        const auto wait = travelling.empty() ? stopCheckInterval : travelling.front().arrival.left();
        if (::poll(ends.data(), ends.size(), static_cast<int>(wait.count())) <= 0)
            continue;
        const std::size_t from = ends[0].revents != 0 ? 0 : 1;
        const ssize_t count = std::max<ssize_t>(0, ::read(sockets.at(from), buffer.data(), buffer.size()));
        travelling.push_back(
            {Deadline(roundTrip_ / 2), sockets.at(1 - from), std::string(buffer.data(), count)});
        bytes_ += count;
        if (count == 0)
            ends.at(from).fd = -1;
        else if (std::exchange(speaker, from) == 0 && from == 1)
            ++roundTrips_;
    }
}

} // namespace stillgreen::harness
