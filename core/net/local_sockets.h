#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

/// Finds which user owns a TCP socket of this machine, from the kernel's tables in /proc. All of a machine's
/// users share loopback, so an address alone does not identify the peer. Without /proc, no socket is found.
namespace stillgreen::net {

struct Listener {
    std::string host; ///< The IP address, with no brackets.
    int port = 0;
    std::uint64_t inode = 0; ///< The socket's inode, as `fstat` gives it.
};

/// The listening sockets of this process's user.
[[nodiscard]] std::vector<Listener> ownListeners();

/// The user who owns the other end of a connected socket. Empty if that end is closed, or is on another
/// machine.
[[nodiscard]] std::optional<uid_t> userAtOtherEnd(int socket);

} // namespace stillgreen::net
