#pragma once

#include "core/net/http_client.h"

namespace stillgreen::http {

/// Like `exchange`, but it uses a connection that an earlier call left open, and leaves its own open. Any
/// thread may call it.
///
/// The request must change nothing: if a kept connection closes before the response, it is sent again.
[[nodiscard]] Result<Response> exchangeOnKeptConnection(const Request& request);

} // namespace stillgreen::http
