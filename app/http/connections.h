#pragma once

#include "core/base/deadline.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace stillgreen::web {

/// Drops idle connections, so that silent clients cannot use up a server's connections. Any thread may use
/// it.
class Connections {
public:
    /// Beyond either of these numbers of connections, those that have been idle longest are dropped.
    static constexpr std::size_t usualMost = 512;
    static constexpr std::size_t mostOfOneClient = 128;
    /// At this many connections, new ones wait to be accepted.
    static constexpr unsigned hardMost = 768;
    /// How long a client may take to send a whole request, or to read a reply.
    static constexpr std::chrono::seconds clientTime{30};

    void opened(int socket, std::string client);
    void closed(int socket);
    /// Counts the connection against `client`. A proxy's connection counts for the client of its last
    /// request.
    void setClient(int socket, const std::string& client);
    /// Records whether the connection is waiting for its client. Only such a connection is ever dropped.
    void setClientsTurn(int socket, bool isClientsTurn);

    /// Enforces the limits. Call it a few times a second. libmicrohttpd's own timeout is not enough, since a
    /// client that trickles bytes evades it. Returns a line for the log, at most every ten seconds, if
    /// connections were dropped to make room.
    [[nodiscard]] std::string dropIdle();

private:
    struct Connection {
        std::string client;
        std::optional<Deadline::Clock::time_point> waitingSince;
    };

    std::string noteOfDropped();

    std::mutex mutex_;
    std::map<int, Connection> open_;              ///< By socket.
    std::map<std::string, std::size_t> unlogged_; ///< Drops not yet logged, by client.
    Deadline quietUntil_;
};

} // namespace stillgreen::web
