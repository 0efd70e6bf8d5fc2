#include "app/notify/message_text.h"
#include "app/present/page.h"
#include "core/base/text.h"
#include "core/net/mail.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::notify {
namespace {

std::string readAddress(const json::Value& value) {
    if (!mail::isAddress(value.text()))
        value.refuse("expected a bare address such as ops@example.com, found " + inQuotes(value.text()));
    return value.string();
}

std::vector<std::string> readMailboxes(const json::Value& entry) {
    const json::Value to = entry.at("to");
    std::vector<std::string> mailboxes;
    for (std::string& address :
         to.is(json::Kind::Array) ? to.list(readAddress) : std::vector{readAddress(to)})
        if (std::ranges::count(mailboxes, address) == 0)
            mailboxes.push_back(std::move(address));
    if (mailboxes.empty())
        to.refuse("this list has no address");
    return mailboxes;
}

/// A line for each cause: `a@example.com and b@example.com: 550 no such user`.
std::vector<std::string> causesAmong(std::span<const mail::Receipt> receipts) {
    std::vector<std::pair<std::string, std::vector<std::string>>> causes;
    for (const mail::Receipt& receipt : receipts) {
        if (receipt.accepted)
            continue;
        if (causes.empty() || causes.back().first != receipt.cause)
            causes.push_back({receipt.cause, {}});
        causes.back().second.push_back(receipt.recipient);
    }
    std::vector<std::string> lines;
    for (const auto& [cause, recipients] : causes)
        lines.push_back(
            fmt::format("{}: {}", listed(recipients, "and", 3), printable(shortened(cause, 200))));
    return lines;
}

/// Builds the email. It ends by naming the recipients that it does not reach, since this may be the only
/// channel. `skipped` are the recipients that this attempt does not try.
mail::Letter letterOf(const Attempt& attempt, const std::string& from, const std::vector<std::string>& to,
                      const std::vector<mail::Receipt>& skipped) {
    constexpr std::size_t mostReferences = 10;
    const Message& message = attempt.message;
    const std::string domain = from.substr(from.find('@'));
    const auto body = [&attempt, skipped](std::span<const mail::Receipt> rejected) {
        std::vector<std::string> causes = causesAmong(rejected);
        std::ranges::move(causesAmong(skipped), std::back_inserter(causes));
        std::string text = textOf(attempt, 200'000) + '\n';
        for (const std::string& cause : causes)
            text += "\nThis email has not reached " + cause + '\n';
        return text;
    };
    mail::Letter letter{from, to, "[Stillgreen] " + titleOf(message), body, message.at, message.id + domain};
    for (const Notice& notice : message.notices)
        if (notice.thread != message.id && letter.repliesTo.size() < mostReferences &&
            std::ranges::count(letter.repliesTo, notice.thread + domain) == 0)
            letter.repliesTo.push_back(notice.thread + domain);
    if (message.isReport())
        letter.html = message.notices.front().html;
    return letter;
}

/// The reply for an attempt. `parts` has the recipients that were settled earlier, and those that wait for an
/// earlier email.
Reply replyFrom(const std::vector<mail::Receipt>& tried, const std::vector<mail::Receipt>& skipped,
                Parts parts) {
    Reply reply{Reply::Kind::Unfinished};
    for (const mail::Receipt& receipt : tried) {
        if (receipt.accepted) {
            parts.accepted.insert(receipt.recipient);
        } else if (receipt.isFinal) {
            parts.refused.insert(receipt.recipient);
        } else {
            parts.deferred.insert(receipt.recipient);
            if (reply.kind != Reply::Kind::TryAgain)
                reply.kind = receipt.status >= 500 ? Reply::Kind::Refused : Reply::Kind::TryAgain;
        }
    }
    std::vector<std::string> causes = causesAmong(tried);
    std::ranges::move(causesAmong(skipped), std::back_inserter(causes));
    if (causes.empty())
        return {Reply::Kind::Accepted, tried.empty() ? "no recipient is left" : "250", {}, parts};

    reply.text = fmt::to_string(fmt::join(causes, "; "));
    if (parts.deferred.empty())
        reply.kind = Reply::Kind::Refused;
    if (parts.accepted.empty() && !tried.empty()) {
        // If no recipient has the email, none is given up: the fault may be in the settings, as when relaying
        // is denied.
        if (reply.kind == Reply::Kind::Unfinished)
            reply.kind = Reply::Kind::TryAgain;
        return reply;
    }
    if (!parts.accepted.empty())
        reply.text += "; accepted for " + counted(parts.accepted.size(), "other");
    reply.parts = std::move(parts);
    return reply;
}

Send configureEmail(ConfigEntry& settings) {
    const json::Value& entry = settings.entry();
    mail::Server server{settings.secret("url"), std::string(entry.textAt("user")),
                        entry.has("user") ? settings.secret("password") : ""};
    if (!server.url.starts_with("smtp://") && !server.url.starts_with("smtps://"))
        entry.at("url").refuse("expected smtp://HOST:587 or smtps://HOST:465");
    server.requiresTls = entry.maybe("tls", &json::Value::writtenBoolean).value_or(true);

    return [server, from = readAddress(entry.at("from")), to = readMailboxes(entry)](const Attempt& attempt) {
        const Resumption& resumption = attempt.resumption;
        Parts parts{resumption.parts.accepted};
        std::vector<std::string> recipients;
        std::vector<mail::Receipt> skipped;
        for (const std::string& mailbox : to) {
            if (resumption.parts.refused.contains(mailbox)) {
                parts.refused.insert(mailbox);
                skipped.push_back({.recipient = mailbox, .cause = "permanently refused"});
            } else if (resumption.isOwed(mailbox) && resumption.blocked.contains(mailbox)) {
                parts.deferred.insert(mailbox);
                skipped.push_back(
                    {.recipient = mailbox, .cause = "an earlier email is still waiting to be delivered"});
            } else if (resumption.isOwed(mailbox)) {
                recipients.push_back(mailbox);
            }
        }
        if (recipients.empty())
            return replyFrom({}, skipped, std::move(parts));
        mail::Server trusting = server;
        trusting.authorities = attempt.authorities;
        return replyFrom(mail::send(trusting, letterOf(attempt, from, to, skipped), recipients,
                                    attempt.deadline, attempt.stop),
                         skipped, std::move(parts));
    };
}

} // namespace

const ChannelKind email{.name = "email",
                        .keys = "url from to user password tls",
                        .configure = configureEmail,
                        .readRecipients = readMailboxes};

} // namespace stillgreen::notify
