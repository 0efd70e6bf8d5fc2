#pragma once

#include "core/base/deadline.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace stillgreen::web {

/// Keeps a server's connections from being used up by clients that say nothing. Any thread may use it.
class Connections {
public:
    /// Beyond these, those that have waited longest are dropped.
    static constexpr std::size_t usualMost = 512;
    static constexpr std::size_t mostOfOneClient = 128;
    /// At this many, new ones wait to be accepted.
    static constexpr unsigned hardMost = 768;
    /// For a client to send a whole request, or to take a reply.
    static constexpr std::chrono::seconds clientTime{30};

    void opened(int socket, std::string client);
    void closed(int socket);
    /// Only a connection that waits for its client is ever dropped.
    void setClientsTurn(int socket, bool isClientsTurn);

    /// To be called a few times a second. The library's own limit is on silence, which a trickle evades.
    /// Returns a line for the log, at most every ten seconds, if any were dropped to make room.
    [[nodiscard]] std::string dropIdle();

private:
    struct Connection {
        std::string client;
        std::optional<Deadline::Clock::time_point> waitingSince;
    };

    std::string noteOfDropped();

    std::mutex mutex_;
    std::map<int, Connection> open_;              ///< By socket.
    std::map<std::string, std::size_t> unlogged_; ///< How many of each client's were dropped.
    Deadline quietUntil_;
};

} // namespace stillgreen::web
