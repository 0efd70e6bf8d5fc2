#pragma once

#include "core/base/deadline.h"
#include "core/base/result.h"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace stillgreen::net {

/// One libcurl transfer, with the deadline, cancellation and CA settings that all our requests have. Only
/// this folder's sources include this header.
class Transfer {
public:
    /// `protocols` is a list such as `http,https`. `authorities` is the path of a CA bundle, or empty.
    Transfer(const std::string& url, const char* protocols, const std::string& authorities, Deadline deadline,
             std::stop_token stop);
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

    CURL* handle() const { return handle_.get(); }

    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle(), option, value);
    }
    /// Sets an option whose value is a list. A transfer can have only one such option.
    void setList(CURLoption option, const std::vector<std::string>& items);

    CURLcode perform() const { return curl_easy_perform(handle()); }
    /// The status code of the last response, or 0 if there was none.
    int status() const;
    /// Describes a failed transfer. The message names at most the host, and never the rest of the URL.
    Problem problemOf(CURLcode code) const;

private:
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, curl_slist_free_all};
    std::array<char, CURL_ERROR_SIZE> error_{};
    std::stop_token stop_;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

} // namespace stillgreen::net
