#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Escaping for receivers that read markup. Users' words stay text, and a URL among them stays a link.
namespace stillgreen::notify {

using Escape = std::string (*)(std::string_view);

/// How a receiver's text is escaped. If `words` is null, nothing is escaped.
struct Markup {
    Escape words = nullptr;
    Escape links = nullptr; ///< Escapes URLs, for a receiver that needs more than percent-encoding.
};

/// Escapes `text`. An escape inside an HTTP or HTTPS URL would break the link, so characters there that could
/// be markup or a mention are percent-encoded instead.
[[nodiscard]] std::string escapedText(std::string_view text, Markup markup);

/// Inserts a zero-width space after each `mark`, so that the receiver does not interpret it.
[[nodiscard]] std::string withBreakAfter(std::string_view text, std::string_view mark);
/// Inserts a zero-width space after each `@`, so that the text mentions nobody.
[[nodiscard]] std::string withoutMentions(std::string_view text);
/// Like `withoutMentions`, and also escapes Markdown's special characters.
[[nodiscard]] std::string withoutMarkdown(std::string_view text);

/// A line of a message that gives a link: ours, or the lane's runbook.
struct LinkLine {
    std::string_view label; ///< Stillgreen's own label, or empty. It needs no escaping.
    std::string_view link;  ///< The URL. It has no character that `escapedText` percent-encodes.
    std::string_view rest;
};

/// Splits `line` if it gives a link. The result points into `line`.
[[nodiscard]] std::optional<LinkLine> linkLineOf(std::string_view line);

/// Whether `line` names the lane's runbook, by a URL or a path.
[[nodiscard]] bool isRunbookLine(std::string_view line);

} // namespace stillgreen::notify
