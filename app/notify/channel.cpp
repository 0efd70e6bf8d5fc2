#include "app/notify/channel.h"

#include "app/present/page.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

Reply::Kind kindOfStatus(int status) {
    return status / 100 == 2                ? Reply::Kind::Accepted
           : status == 429                  ? Reply::Kind::SlowDown
           : status == 408 || status >= 500 ? Reply::Kind::TryAgain
                                            : Reply::Kind::Refused;
}

} // namespace

std::span<const ChannelKind* const> allKinds() {
    static constexpr std::array kinds{&email,    &webhook, &slack,     &discord,      &teams,
                                      &telegram, &ntfy,    &pagerDuty, &alertmanager, &commandChannel};
    return kinds;
}

std::vector<std::string_view> kindNames() {
    std::vector<std::string_view> names;
    std::ranges::transform(allKinds(), std::back_inserter(names), &ChannelKind::name);
    return names;
}

Channel Channel::read(std::string name, const json::Value& entry) {
    if (!entry.is(json::Kind::Object))
        entry.refuse("expected a channel's keys and values",
                     "Write it like ops: {kind: slack, url: {env: SLACK_URL}}");

    Channel channel{std::move(name), *allKinds()[entry.at("kind").indexIn(kindNames())]};
    ConfigEntry settings(entry, channel.kind.keys, "kind timeout authorities");
    channel.send = channel.kind.configure(settings);
    channel.timeout = entry.maybe("timeout", &json::Value::duration).value_or(channel.timeout);
    channel.authorities = entry.textAt("authorities");
    channel.secrets = std::move(settings.secrets);
    return channel;
}

Result<Channel> Channel::from(std::string name, const Json& entry) {
    json::Document document;
    TRY(document.parsePart(json::compact(entry)));
    return catching([&] { return read(std::move(name), document.root()); });
}

Reply Channel::deliver(const Message& message, Instant now, std::function<std::string(const Notice&)> linkTo,
                       std::stop_token stop) const {
    Reply reply = send({message, now, std::move(linkTo), Deadline(timeout), std::move(stop), authorities});
    reply.text = printable(shortened(trimmed(withoutSecrets(std::move(reply.text), secrets)), 300));
    return reply;
}

Reply post(const Attempt& attempt, const std::string& url, std::string body, std::vector<std::string> headers,
           const std::function<void(const Json& answer, Reply&)>& read) {
    headers.insert(headers.end(), {"Content-Type: application/json", "Expect:"});
    const Result<http::Response> response =
        http::exchange({url, std::move(headers), std::move(body), attempt.authorities, attempt.deadline,
                        limits::messageBytes, attempt.stop});
    if (!response)
        return {.text = response.error().message};

    // A receiver that accepts may answer with the whole message, links and all.
    Reply reply{kindOfStatus(response->status), std::to_string(response->status), response->retryAfter};
    if (reply.kind != Reply::Kind::Accepted || response->body.size() <= 32)
        reply.text += ' ' + response->body.substr(0, 4096);
    try {
        if (const Json answer = Json::parse(response->body, nullptr, false); read && answer.is_object())
            read(answer, reply);
    } catch (const Json::exception&) {
        // An answer of another shape leaves the status to go by.
        return reply;
    }
    return reply;
}

} // namespace stillgreen::notify
