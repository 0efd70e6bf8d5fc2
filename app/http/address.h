#pragma once

#include "core/base/descriptor.h"
#include "core/base/result.h"

namespace stillgreen::web {

/// A socket that has its address, and does not listen yet.
struct BoundSocket {
    Descriptor socket;
    std::string authority; ///< `127.0.0.1:8377`, with the port that was given out if 0 was asked for.
    bool isLoopback = false;
};

/// `address` is `HOST:PORT` or `[::1]:PORT`; a port alone is on 127.0.0.1.
[[nodiscard]] Result<BoundSocket> bindTo(const std::string& address);

/// Whether a name can lead only to this machine, whatever a name server says.
[[nodiscard]] bool isLoopbackName(const std::string& host);

} // namespace stillgreen::web
