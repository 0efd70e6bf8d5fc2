#include "app/notify/chat.h"

#include "app/notify/message_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen::notify {
namespace {

std::string fullChatBody(const Attempt& attempt, const ChatService& service) {
    constexpr std::size_t shortestText = 400;
    ChatMessage shown{.title = titleOf(attempt.message),
                      .link = attempt.linkTo(attempt.message.notices.front())};
    std::string body;
    for (std::size_t room = service.maxTextBytes; room >= shortestText; room = room * 3 / 4) {
        shown.text = textOf(attempt, room, service.markup);
        body = json::compact(service.bodyFor(shown));
        if (body.size() <= service.maxBodyBytes)
            break;
    }
    return body;
}

/// Whether the receiver might accept a different text. A firewall that objects to a job's output answers 403.
bool mayBeRefusedForContent(const Posted& posted) {
    return posted.isTooLarge() || posted.status == 400 || posted.status == 403 || posted.status == 422;
}

} // namespace

Reply sendChat(const Attempt& attempt, const ChatService& service) {
    const Posted full = postTo(attempt, service.endpoint, fullChatBody(attempt, service));
    if (!mayBeRefusedForContent(full))
        return full.reply;

    const Message& message = attempt.message;
    const std::string why = "\nThe full message was refused here. Run stillgreen incidents for the rest.";
    for (const ChatMessage& shown :
         {ChatMessage{titleOf(message), headlinesOf(message, service.markup) + why},
          ChatMessage{countsOf(message), countsOf(message) + why}}) {
        Posted brief = postTo(attempt, service.endpoint, json::compact(service.bodyFor(shown)));
        if (brief.isAccepted())
            brief.reply.text = fmt::format("{} in short, after {}", brief.status, full.reply.text);
        if (!mayBeRefusedForContent(brief))
            return brief.reply;
    }
    return full.reply;
}

} // namespace stillgreen::notify
