#pragma once

#include "app/notify/channel.h"

/// A stored message as a receiver gets it.
namespace stillgreen::notify {

/// The one headline, or `3 opened and 1 closed: a, b, c and d`. On one line.
[[nodiscard]] std::string titleOf(const Message& message);

using Escape = std::string (*)(std::string_view);

/// The message in at most `maxBytes`, escapes included. What does not fit is counted. Links are ours, and are
/// not escaped.
[[nodiscard]] std::string textOf(const Attempt& attempt, std::size_t maxBytes, Escape escape = nullptr);

/// With a space of no width after each `@`, so that it calls nobody.
[[nodiscard]] std::string withoutMentions(std::string_view text);
/// The same, with Markdown's marks escaped too.
[[nodiscard]] std::string withoutMarkdown(std::string_view text);

/// What `webhook` and `command` get. Changes past `maxBytes` are counted in `omitted`.
[[nodiscard]] std::string bodyOf(const Attempt& attempt, std::size_t maxBytes);

} // namespace stillgreen::notify
