#pragma once

#include "app/notify/markup.h"
#include "app/notify/posting.h"

#include <limits>

/// Sending to a chat or push service, which shows a message as text of a limited size.
namespace stillgreen::notify {

/// What a service is to show.
struct ChatMessage {
    std::string title; ///< The title is one line, and is not escaped.
    std::string text;  ///< The text is already escaped for the service.
    std::string link;  ///< Stillgreen's link for the first change. It may be empty.
};

struct ChatService {
    Endpoint endpoint;
    Markup markup;
    std::size_t maxTextBytes = 0;
    std::function<Json(const ChatMessage&)> bodyFor;
    std::size_t maxBodyBytes = std::numeric_limits<std::size_t>::max();
};

/// Sends the message. If the service refuses its size or content, this tries the headlines alone, and then
/// only the number of changes, so that one message cannot block all later ones.
[[nodiscard]] Reply sendChat(const Attempt& attempt, const ChatService& service);

} // namespace stillgreen::notify
