#pragma once

#include <string>
#include <string_view>

/// Functions that parse and change HTTP and HTTPS URLs, with libcurl's parser.
namespace stillgreen::http {

/// The URL's origin in a normal form, such as `https://example.com:443`. Empty unless it is an HTTP or HTTPS
/// URL.
[[nodiscard]] std::string originOf(const std::string& url);

/// The URL's path, still percent-encoded. `url` must be an HTTP or HTTPS URL.
[[nodiscard]] std::string pathOf(const std::string& url);
[[nodiscard]] std::string withPath(const std::string& url, const std::string& path);

/// The host name in a URL or a `Host` header, in lower case and with no port or brackets. Text that cannot be
/// parsed is returned whole, so that it is never mistaken for a missing host.
[[nodiscard]] std::string hostIn(const std::string& text);

/// Whether `host` is `localhost` or a loopback address. DNS is not consulted.
[[nodiscard]] bool isLoopbackName(const std::string& host);

/// Decodes percent escapes. A `%` that is not followed by two hex digits is left as it is.
[[nodiscard]] std::string percentDecoded(std::string_view text);

/// Percent-encodes `text` as one segment of a path, including its slashes.
[[nodiscard]] std::string pathSegment(std::string_view text);

} // namespace stillgreen::http
