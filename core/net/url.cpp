#include "core/net/url.h"

#include "core/base/text.h"

#include <curl/curl.h>

#include <fmt/core.h>

#include <memory>

#include <arpa/inet.h>

namespace stillgreen::http {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

/// A URL parsed by libcurl. Every part is empty if the text could not be parsed.
class Url {
public:
    explicit Url(const std::string& text, unsigned flags = 0) { set(CURLUPART_URL, text, flags); }

    void set(CURLUPart part, const std::string& text, unsigned flags = 0) {
        curl_url_set(handle_.get(), part, text.c_str(), flags);
    }

    std::string get(CURLUPart part, unsigned flags = 0) const {
        char* text = nullptr;
        curl_url_get(handle_.get(), part, &text, flags);
        const CurlText owned(text, curl_free);
        return text != nullptr ? text : "";
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

} // namespace

std::string originOf(const std::string& url) {
    const Url parsed(url);
    const std::string scheme = parsed.get(CURLUPART_SCHEME);
    if (!isOneOf(scheme, "http https"))
        return {};
    return asciiLower(fmt::format("{}://{}:{}", scheme, parsed.get(CURLUPART_HOST),
                                  parsed.get(CURLUPART_PORT, CURLU_DEFAULT_PORT)));
}

std::string pathOf(const std::string& url) {
    return Url(url).get(CURLUPART_PATH);
}

std::string withPath(const std::string& url, const std::string& path) {
    Url parsed(url);
    parsed.set(CURLUPART_PATH, path);
    return parsed.get(CURLUPART_URL);
}

std::string hostIn(const std::string& text) {
    const std::string host = Url(text, CURLU_DEFAULT_SCHEME).get(CURLUPART_HOST);
    if (host.starts_with('['))
        return asciiLower(host.substr(1, host.size() - 2));
    return asciiLower(host.empty() ? text : host);
}

std::string percentDecoded(std::string_view text) {
    // To libcurl, a length of zero means text that ends in a zero byte.
    if (text.empty())
        return {};
    int length = 0;
    const CurlText decoded(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &length),
                           curl_free);
    if (!decoded)
        throw std::bad_alloc();
    return {decoded.get(), static_cast<std::size_t>(length)};
}

std::string pathSegment(std::string_view text) {
    const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
    return encoded && !text.empty() ? encoded.get() : "";
}

bool isLoopbackName(const std::string& host) {
    in_addr address{};
    return host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &address) == 1);
}

} // namespace stillgreen::http
