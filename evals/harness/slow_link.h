#pragma once

#include "evals/harness/sockets.h"

#include <chrono>
#include <string>

namespace stillgreen::harness {

/// Passes any number of connections on to a port on loopback, as a distant network would, and counts what
/// crosses. Opening a connection costs a round trip. The bandwidth is not limited.
class SlowLink {
public:
    struct Traffic {
        int connections = 0;
        int roundTrips = 0;    ///< One for each connection, and one for each answer.
        std::size_t bytes = 0; ///< In both directions, without the headers of TCP and IP.
    };

    SlowLink(int target, std::chrono::milliseconds roundTrip);

    std::string url() const { return "http://127.0.0.1:" + std::to_string(listener_.port()); }
    /// What has crossed since it was last asked.
    Traffic takeTraffic() { return {connections_.exchange(0), roundTrips_.exchange(0), bytes_.exchange(0)}; }

private:
    void carry(const Descriptor& client, const Descriptor& server, const std::stop_token& stop);

    const std::chrono::milliseconds roundTrip_;
    Listener listener_;
    std::atomic<int> connections_ = 0;
    std::atomic<int> roundTrips_ = 0;
    std::atomic<std::size_t> bytes_ = 0;
    std::jthread accepting_;
};

} // namespace stillgreen::harness
