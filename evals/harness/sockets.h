#pragma once

#include "core/base/descriptor.h"

#include <atomic>
#include <thread>

namespace stillgreen::harness {

/// All of these are on loopback.

/// A port that accepts connections and never says a word.
class Listener {
public:
    Listener();

    int port() const { return port_; }
    int descriptor() const { return socket_.number(); }

private:
    Descriptor socket_;
    int port_ = 0;
};

/// One that nothing was listening on just now.
[[nodiscard]] inline int freePort() {
    return Listener().port();
}

/// Not open if nothing listens there.
[[nodiscard]] Descriptor connectTo(int port);

/// Passes one connection at a time on to a port, and counts how often the client waits for an answer.
class CountingRelay {
public:
    explicit CountingRelay(int target);

    int port() const { return listener_.port(); }
    /// Since it was last asked.
    int takeRoundTrips() { return roundTrips_.exchange(0); }

private:
    void relay(const Descriptor& client, const Descriptor& server, const std::stop_token& stop);

    Listener listener_;
    std::atomic<int> roundTrips_ = 0;
    std::jthread thread_;
};

} // namespace stillgreen::harness
