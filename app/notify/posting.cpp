#include "app/notify/posting.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/net/http_date.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

Reply::Kind kindOfStatus(int status) {
    if (status / 100 == 2)
        return Reply::Kind::Accepted;
    if (status == 429)
        return Reply::Kind::SlowDown;
    return status == 408 || status >= 500 ? Reply::Kind::TryAgain : Reply::Kind::Refused;
}

/// Looks at the body, because many frameworks give any text the content type `text/html`.
bool isWebPage(std::string_view body) {
    const std::string start = asciiLower(body.substr(0, 4096));
    return std::ranges::any_of(
        nameList("<!doctype html", "<html", "<head", "<body", "<form", "<script", "<meta"),
        [&](std::string_view tag) { return contains(start, tag); });
}

/// Whether the member is there, and is not null, false, 0 or an empty text.
bool hasTruthy(const Json& answer, const char* key) {
    const Json value = answer.value(key, Json());
    if (value.is_string())
        return !value.get_ref<const std::string&>().empty();
    return !value.is_null() && value != false && value != 0;
}

bool objectConfirms(const Json& answer, Confirmation expected) {
    if (answer.value("ok", Json()) == false || answer.value("success", Json()) == false)
        return false;
    if (expected == Confirmation::AnyBody)
        return true;
    return !hasTruthy(answer, "error") && (expected == Confirmation::OkOrJson || !hasTruthy(answer, "code"));
}

bool textConfirms(const http::Response& response, Confirmation expected) {
    const std::string_view text = trimmed(response.body);
    switch (expected) {
    case Confirmation::AnyBody: return true;
    case Confirmation::OkOrJson: return text.empty() || text == "1" || asciiLower(text) == "ok";
    case Confirmation::JsonObject: break;
    }
    return response.status == 204;
}

Reply replyOf(const http::Response& response, const Json& answer, Confirmation expected) {
    constexpr std::size_t shortAnswer = 32;
    Reply reply{kindOfStatus(response.status), std::to_string(response.status), response.retryAfter};
    const std::string quoted = response.body.substr(0, 4096);
    if (response.status / 100 == 3) {
        reply.text += " a redirect, which is not followed: check the URL, and that it needs no sign-in";
        return reply;
    }
    if (reply.kind != Reply::Kind::Accepted) {
        reply.text += ' ' + quoted;
        return reply;
    }
    if (answer.is_discarded() && isWebPage(response.body)) {
        reply.kind = Reply::Kind::Refused;
        reply.text += " with a web page: check the URL, and that it needs no sign-in";
    } else if (!(answer.is_object() ? objectConfirms(answer, expected) : textConfirms(response, expected))) {
        reply.kind = Reply::Kind::Refused;
        reply.text += " but not confirmed: " + (trimmed(quoted).empty() ? "the answer is empty" : quoted);
    } else if (response.body.size() <= shortAnswer) {
        // Only a short answer is kept, since a longer one may repeat the whole message with its signed links.
        reply.text += ' ' + quoted;
    }
    return reply;
}

std::optional<Instant> dateOfAnswer(const http::Response& response) {
    const auto header = response.headers.find("date");
    if (header == response.headers.end())
        return std::nullopt;
    return http::parseDate(header->second);
}

} // namespace

Posted postTo(const Attempt& attempt, const Endpoint& endpoint, std::string body) {
    // libcurl adds `Expect: 100-continue` to a body over 1 MiB. That lets a server refuse it with a 413 where
    // it would otherwise close the connection in the middle.
    std::vector<std::string> headers = endpoint.headers;
    headers.emplace_back("Content-Type: application/json");
    const Result<http::Response> response =
        http::exchange({endpoint.url, std::move(headers), std::move(body), attempt.authorities,
                        attempt.deadline, limits::messageBytes, attempt.stop});
    if (!response)
        return {{.text = response.error().message}};

    const Json answer = Json::parse(response->body, nullptr, false);
    Posted posted{replyOf(*response, answer, endpoint.confirmation), response->status,
                  dateOfAnswer(*response)};
    try {
        if (endpoint.read && answer.is_object())
            endpoint.read(answer, posted.reply);
    } catch (const Json::exception&) {
        // An answer of another shape leaves the reply as it is.
        return posted;
    }
    return posted;
}

Reply post(const Attempt& attempt, const std::string& url, std::string body, std::vector<std::string> headers,
           const ReadAnswer& read) {
    return postTo(attempt, {url, std::move(headers), Confirmation::AnyBody, read}, std::move(body)).reply;
}

} // namespace stillgreen::notify
