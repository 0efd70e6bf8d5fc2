#include "core/net/http_client.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace stillgreen::http {
namespace {

struct Transfer {
    Response response;
    std::size_t maxBytes = 0;
};

std::size_t takeBody(char* bytes, std::size_t /*one*/, std::size_t count, void* destination) {
    Transfer& transfer = *static_cast<Transfer*>(destination);
    if (transfer.response.body.size() + count > transfer.maxBytes)
        return 0;
    transfer.response.body.append(bytes, count);
    return count;
}

/// Left to itself, libcurl would pay no heed to the variables that its own command does.
std::string authoritiesFor(const Request& request) {
    for (const std::string& file :
         {request.authorities, environmentValue("CURL_CA_BUNDLE"), environmentValue("SSL_CERT_FILE")})
        if (!file.empty())
            return file;
    return {};
}

void readAnswer(CURL* handle, Response& response) {
    long status = 0;
    const char* redirect = nullptr;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
    response.status = static_cast<int>(status);
    response.redirect = redirect != nullptr ? redirect : "";
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;)
        response.headers[asciiLower(header->name)] += header->value;
}

} // namespace

Result<Response> exchange(const Request& request) {
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
    for (const std::string& header : request.headers)
        headers.reset(curl_slist_append(headers.release(), header.c_str()));
    Transfer transfer{.maxBytes = request.maxBytes};
    std::array<char, CURL_ERROR_SIZE> error{};

    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(handle.get(), option, value); };
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, fmt::format("stillgreen/{}", version()).c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::max<std::int64_t>(1, request.deadline.left().count())));
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise a name server that does not answer would hold us past the deadline.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_WRITEFUNCTION, takeBody);
    set(CURLOPT_WRITEDATA, &transfer);
    set(CURLOPT_ERRORBUFFER, error.data());
    if (const std::string authorities = authoritiesFor(request); !authorities.empty())
        set(CURLOPT_CAINFO, authorities.c_str());
    if (request.body) {
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
        set(CURLOPT_POSTFIELDS, request.body->data());
    }

    const CURLcode code = curl_easy_perform(handle.get());
    if (code == CURLE_WRITE_ERROR)
        return fail(ProblemCode::Limit,
                    fmt::format("the answer is larger than {}", counted(request.maxBytes, "byte")));
    if (code != CURLE_OK)
        return fail(ProblemCode::Io, error.front() != '\0' ? error.data() : curl_easy_strerror(code));
    readAnswer(handle.get(), transfer.response);
    return std::move(transfer.response);
}

} // namespace stillgreen::http
