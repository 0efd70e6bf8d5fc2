#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"
#include "core/net/url.h"

#include <map>
#include <stop_token>

namespace stillgreen::http {

struct Request {
    std::string url;
    std::vector<std::string> headers; ///< Each as `Name: value`.
    std::optional<std::string> body;  ///< The request is a POST if this is set, and otherwise a GET.
    std::string authorities;          ///< The path of a CA bundle that replaces the system's, or empty.
    Deadline deadline;
    std::size_t maxBytes = 0; ///< The limit on the response's body, after decompression.
    std::stop_token stop;     ///< Cancels the request within about a second.
    /// If not empty, the `HOST:PORT` to connect to, with no proxy, whatever the URL's host resolves to.
    std::string connectTo;
};

struct Response {
    int status = 0;
    std::string body;
    std::map<std::string, std::string> headers; ///< Keyed by their names in lower case.
    std::string redirect;                       ///< The target of a redirect, which is not followed.
    std::chrono::seconds retryAfter{0};
};

/// Sends one HTTP or HTTPS request and reads its response. An error names at most the host, since the rest of
/// the URL may be a secret.
[[nodiscard]] Result<Response> exchange(const Request& request);

} // namespace stillgreen::http
