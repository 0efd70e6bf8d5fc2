#include "core/net/transfer.h"

#include "core/base/files.h"

namespace stillgreen::net {
namespace {

int stopIfAsked(void* stop, curl_off_t /*toGet*/, curl_off_t /*got*/, curl_off_t /*toSend*/,
                curl_off_t /*sent*/) {
    return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

} // namespace

Transfer::Transfer(const std::string& url, const char* protocols, const std::string& authorities,
                   Deadline deadline, std::stop_token stop)
    : stop_(std::move(stop)) {
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, protocols);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::max<std::int64_t>(1, deadline.left().count())));
    set(CURLOPT_NOSIGNAL, 1L);
    // Without this option, a DNS lookup that hangs would keep the transfer waiting past the deadline.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_XFERINFOFUNCTION, stopIfAsked);
    set(CURLOPT_XFERINFODATA, &stop_);
    set(CURLOPT_NOPROGRESS, 0L);
    // The `curl` command reads these two variables, but libcurl does not. The last value that is set wins.
    for (const std::string& file :
         {environmentValue("SSL_CERT_FILE"), environmentValue("CURL_CA_BUNDLE"), authorities})
        if (!file.empty())
            set(CURLOPT_CAINFO, file.c_str());
}

void Transfer::setList(CURLoption option, const std::vector<std::string>& items) {
    for (const std::string& item : items)
        list_.reset(curl_slist_append(list_.release(), item.c_str()));
    set(option, list_.get());
}

int Transfer::status() const {
    long code = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
}

Problem Transfer::problemOf(CURLcode code) const {
    return {ProblemCode::Io, error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)};
}

} // namespace stillgreen::net
