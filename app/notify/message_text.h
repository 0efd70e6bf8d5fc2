#pragma once

#include "app/notify/channel.h"
#include "app/notify/markup.h"

/// Renders a stored message for a receiver.
namespace stillgreen::notify {

/// The `kind` of a change in JSON: the notice's own, or `report`.
[[nodiscard]] std::string_view kindOfChange(const Notice& notice);

/// A one-line title: the only headline, or a summary such as `3 opened and 1 closed: a, b, c and d`.
[[nodiscard]] std::string titleOf(const Message& message);

/// The message's text in at most `maxBytes`, escapes included. `maxBytes` must be several hundred or more.
/// Long lines are shortened before a link is dropped, and changes that do not fit are only counted.
[[nodiscard]] std::string textOf(const Attempt& attempt, std::size_t maxBytes, Markup markup = {});

/// A few hundred bytes of headlines, with no job's output and no link of ours.
[[nodiscard]] std::string headlinesOf(const Message& message, Markup markup);

/// Counts the changes, as in `3 incidents opened and 1 closed`. The result contains no text from users.
[[nodiscard]] std::string countsOf(const Message& message);

/// The JSON body for the `webhook` and `command` channels. A change that would exceed `maxBytes` is cut to
/// its headline, with its incident's lists emptied. If it still does not fit, it and all later changes are
/// only counted, in `omitted`.
[[nodiscard]] std::string bodyOf(const Attempt& attempt, std::size_t maxBytes);

} // namespace stillgreen::notify
