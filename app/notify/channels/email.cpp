#include "app/notify/message_text.h"
#include "core/base/text.h"
#include "core/net/mail.h"

#include <algorithm>

namespace stillgreen::notify {
namespace {

std::string readAddress(const json::Value& value) {
    if (!mail::isAddress(value.text()))
        value.refuse("expected a bare address such as ops@example.com, found " + inQuotes(value.text()));
    return value.string();
}

Send configureEmail(ConfigEntry& settings) {
    constexpr std::size_t mostReferences = 10;
    const json::Value& entry = settings.entry();
    mail::Server server{settings.secret("url"), std::string(entry.textAt("user")),
                        entry.has("user") ? settings.secret("password") : ""};
    if (!server.url.starts_with("smtp://") && !server.url.starts_with("smtps://"))
        entry.at("url").refuse("expected smtp://HOST:587 or smtps://HOST:465");
    server.requiresTls = entry.maybe("tls", &json::Value::writtenBoolean).value_or(true);
    const std::string from = readAddress(entry.at("from"));
    const json::Value recipients = entry.at("to");
    const std::vector<std::string> to = recipients.is(json::Kind::Array)
                                            ? recipients.list(readAddress)
                                            : std::vector{readAddress(recipients)};
    if (to.empty())
        recipients.refuse("this list names nobody");

    return [=](const Attempt& attempt) -> Reply {
        const Message& message = attempt.message;
        const std::string domain = from.substr(from.find('@'));
        mail::Letter letter{from,
                            to,
                            "[Stillgreen] " + titleOf(message),
                            textOf(attempt, 200'000) + '\n',
                            message.at,
                            message.id + domain};
        for (const Notice& notice : message.notices)
            if (notice.thread != message.id && letter.repliesTo.size() < mostReferences &&
                std::ranges::count(letter.repliesTo, notice.thread + domain) == 0)
                letter.repliesTo.push_back(notice.thread + domain);
        mail::Server trusting = server;
        trusting.authorities = attempt.authorities;
        const mail::Receipt receipt = mail::send(trusting, letter, attempt.deadline, attempt.stop);
        if (receipt.accepted)
            return {Reply::Kind::Accepted, std::to_string(receipt.status)};
        return {receipt.status >= 500 ? Reply::Kind::Refused : Reply::Kind::TryAgain, receipt.cause};
    };
}

} // namespace

const ChannelKind email{"email", "url from to user password tls", configureEmail};

} // namespace stillgreen::notify
