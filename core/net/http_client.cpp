#include "core/net/http_client.h"

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/net/http_reuse.h"
#include "core/net/transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace stillgreen::http {
namespace {

struct Download {
    Response response;
    std::size_t maxBytes = 0;
};

std::size_t takeBody(char* bytes, std::size_t /*one*/, std::size_t count, void* destination) {
    Download& download = *static_cast<Download*>(destination);
    if (download.response.body.size() + count > download.maxBytes)
        return 0;
    download.response.body.append(bytes, count);
    return count;
}

void readAnswer(CURL* handle, Response& response) {
    curl_off_t retryAfter = 0;
    const char* redirect = nullptr;
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retryAfter);
    curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
    // A date in the past comes as a negative number.
    response.retryAfter = std::chrono::seconds(std::clamp<curl_off_t>(retryAfter, 0, 1'000'000));
    response.redirect = redirect != nullptr ? redirect : "";
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;)
        response.headers[asciiLower(header->name)] += header->value;
}

/// libcurl's caches of open connections. A cache may serve only one thread at a time, so each is lent out.
class ConnectionCaches {
public:
    using Cache = std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)>;

    Cache take() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) {
            Cache fresh(curl_share_init(), curl_share_cleanup);
            curl_share_setopt(fresh.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
            return fresh;
        }
        Cache latest = std::move(idle_.back());
        idle_.pop_back();
        return latest;
    }

    void giveBack(Cache cache) {
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(cache));
    }

private:
    std::mutex mutex_;
    std::vector<Cache> idle_;
};

/// With a null `cache`, the connection is a new one, and is closed afterwards.
Result<Response> exchangeThrough(CURLSH* cache, const Request& request) {
    net::Transfer transfer(request.url, "http,https", request.authorities, request.deadline, request.stop);
    Download download{.maxBytes = request.maxBytes};
    transfer.set(CURLOPT_SHARE, cache);
    transfer.setList(CURLOPT_HTTPHEADER, request.headers);
    transfer.set(CURLOPT_USERAGENT, fmt::format("stillgreen/{}", version()).c_str());
    transfer.set(CURLOPT_ACCEPT_ENCODING, "");
    transfer.set(CURLOPT_WRITEFUNCTION, takeBody);
    transfer.set(CURLOPT_WRITEDATA, &download);
    std::string route = "::" + request.connectTo;
    curl_slist routes{route.data(), nullptr};
    if (!request.connectTo.empty()) {
        transfer.set(CURLOPT_CONNECT_TO, &routes);
        transfer.set(CURLOPT_PROXY, "");
    }
    if (request.body) {
        transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
        transfer.set(CURLOPT_POSTFIELDS, request.body->data());
    }

    const CURLcode code = transfer.perform();
    if (code == CURLE_WRITE_ERROR)
        return fail(ProblemCode::Limit,
                    fmt::format("the answer is larger than {}", counted(request.maxBytes, "byte")));
    if (code != CURLE_OK)
        return fail(transfer.problemOf(code));
    download.response.status = transfer.status();
    readAnswer(transfer.handle(), download.response);
    return std::move(download.response);
}

} // namespace

Result<Response> exchange(const Request& request) {
    return exchangeThrough(nullptr, request);
}

Result<Response> exchangeOnKeptConnection(const Request& request) {
    // The caches are never destroyed, since a thread may still be using one when the process exits.
    static auto& caches = *new ConnectionCaches;
    ConnectionCaches::Cache cache = caches.take();
    Result<Response> response = exchangeThrough(cache.get(), request);
    caches.giveBack(std::move(cache));
    return response;
}

} // namespace stillgreen::http
