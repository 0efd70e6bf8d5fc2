#include "core/net/http_date.h"

#include <curl/curl.h>

namespace stillgreen::http {

std::optional<std::chrono::sys_seconds> parseDate(const std::string& text) {
    const auto seconds = curl_getdate(text.c_str(), nullptr);
    if (seconds < 0)
        return std::nullopt;
    return std::chrono::sys_seconds(std::chrono::seconds(seconds));
}

} // namespace stillgreen::http
