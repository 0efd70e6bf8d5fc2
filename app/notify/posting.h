#pragma once

#include "app/notify/channel.h"

/// Posting JSON to a receiver, and telling from its answer whether it has accepted it. No redirect is
/// followed.
namespace stillgreen::notify {

/// What the body of a 2xx answer has to be. Neither a web page nor JSON whose `ok` or `success` is false ever
/// confirms a message.
enum class Confirmation {
    AnyBody,
    OkOrJson,   ///< Nothing, `ok`, `1`, or a JSON object with no `error`.
    JsonObject, ///< A JSON object with no `error` and no error `code`. A 204 needs no body.
};

/// Corrects the reply from an answer that is a JSON object.
using ReadAnswer = std::function<void(const Json& answer, Reply&)>;

struct Endpoint {
    std::string url;
    std::vector<std::string> headers;
    Confirmation confirmation = Confirmation::AnyBody;
    ReadAnswer read;
};

struct Posted {
    Reply reply;
    int status = 0;              ///< The HTTP status, or 0 if there was no answer.
    std::optional<Instant> date; ///< The receiver's clock, to the second, if its answer has a Date header.

    bool isAccepted() const { return reply.kind == Reply::Kind::Accepted; }
    bool isTooLarge() const { return status == 413; }
};

[[nodiscard]] Posted postTo(const Attempt& attempt, const Endpoint& endpoint, std::string body);

/// Calls `postTo` for an endpoint whose 2xx answer may have any body.
[[nodiscard]] Reply post(const Attempt& attempt, const std::string& url, std::string body,
                         std::vector<std::string> headers = {}, const ReadAnswer& read = {});

} // namespace stillgreen::notify
