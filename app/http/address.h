#pragma once

#include "core/base/descriptor.h"
#include "core/base/result.h"

namespace stillgreen::web {

/// A socket that is bound to an address, and is not listening yet.
struct BoundSocket {
    Descriptor socket;
    std::string authority; ///< The host and the actual port, such as `127.0.0.1:8377`.
    bool isLoopback = false;
};

/// Binds a socket to `HOST:PORT` or `[::1]:PORT`. A port alone means 127.0.0.1, and port 0 means any free
/// one.
[[nodiscard]] Result<BoundSocket> bindTo(const std::string& address);

/// Whether `text` is an IPv4 or IPv6 address, with no port or brackets.
[[nodiscard]] bool isIpAddress(const std::string& text);

} // namespace stillgreen::web
