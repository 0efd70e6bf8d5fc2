#pragma once

#include <string>
#include <string_view>

/// HTTP and HTTPS URLs, taken apart by libcurl.
namespace stillgreen::http {

/// `https://example.com:443`, the same however it is written. Empty unless it is an HTTP or HTTPS URL.
[[nodiscard]] std::string originOf(const std::string& url);

/// Still percent-encoded. `url` has to have an origin.
[[nodiscard]] std::string pathOf(const std::string& url);
[[nodiscard]] std::string withPath(const std::string& url, const std::string& path);

/// The name in a URL or a `Host` header, in lower case and with no port or brackets. Text that is
/// neither comes back whole, so that it is never taken for an absent name.
[[nodiscard]] std::string hostIn(const std::string& text);

/// A `%` that no two hex digits follow is left as it is.
[[nodiscard]] std::string percentDecoded(std::string_view text);

/// `text` as one part of a path, with its slashes encoded too.
[[nodiscard]] std::string pathSegment(std::string_view text);

} // namespace stillgreen::http
