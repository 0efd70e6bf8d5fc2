#include "app/notify/markup.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::notify {
namespace {

constexpr std::string_view runbookLabel = "Runbook: ";
/// These characters must be percent-encoded in a URL, and some receivers read them as markup.
constexpr std::string_view marksInLink = "\\`*|[]{}^";

bool isAmong(char character, std::string_view characters) {
    return characters.find(character) != std::string_view::npos;
}

bool isLetterOrDigit(char character) {
    return isAsciiLetter(character) || isDigit(character);
}

/// Whether some receiver ends a bare URL at this character: a space of any kind, a quote or an angle bracket.
bool endsLink(char32_t character) {
    constexpr std::u32string_view others = U"<>\"\u00A0\u00AB\u00BB\u1680\u3000\uFEFF";
    return character <= U' ' || (character >= U'\u2000' && character <= U'\u206F') ||
           others.find(character) != std::u32string_view::npos;
}

/// Whether the last character of `link` belongs to the sentence around it.
bool endsInPunctuation(std::string_view link) {
    if (link.ends_with(')'))
        return std::ranges::count(link, ')') > std::ranges::count(link, '(');
    if (link.ends_with(']'))
        return !contains(link, "[");
    return isAmong(link.back(), ".,:;!?'`");
}

/// Where the brackets of an IPv6 host end in a text that begins with a scheme, or 0 if it has no such host.
std::size_t endOfIpv6Host(std::string_view text) {
    const std::string_view host = text.substr(text.find('/') + 2);
    const std::size_t end = host.find_first_not_of("0123456789abcdefABCDEF:.", 1);
    if (!host.starts_with('[') || end == std::string_view::npos || host[end] != ']')
        return 0;
    return text.size() - host.size() + end + 1;
}

/// The HTTP or HTTPS URL that `text` begins with, or nothing.
std::string_view linkAtStartOf(std::string_view text) {
    constexpr std::size_t longestLink = 2048;
    if (!text.starts_with("http://") && !text.starts_with("https://"))
        return {};
    const std::size_t host = text.find('/') + 2;
    if (host == text.size() || (!isLetterOrDigit(text[host]) && endOfIpv6Host(text) == 0))
        return {};
    std::size_t length = 0;
    for (std::string_view rest = text; !rest.empty() && !endsLink(takeCharacter(rest));) {
        length = text.size() - rest.size();
        if (length > longestLink)
            return {};
    }
    std::string_view link = text.substr(0, length);
    while (endsInPunctuation(link))
        link.remove_suffix(1);
    return link;
}

/// Whether the `@` at this position in `link` could mention somebody. Telegram and Mattermost read mentions
/// in a URL whose host they do not recognise, and Discord reads a mention of everybody anywhere.
bool couldMention(std::string_view link, std::size_t at) {
    const std::size_t start = link.find('/') + 2;
    const std::string_view host = link.substr(start, link.find_first_of("/?#", start) - start);
    const bool isUsualHost = contains(host, ".") && std::ranges::all_of(host, [](char each) {
                                 return isLetterOrDigit(each) || isAmong(each, ".-:");
                             });
    const std::string name = asciiLower(link.substr(at + 1));
    return !isUsualHost || std::ranges::any_of(nameList("all", "channel", "everyone", "here"),
                                               [&](std::string_view word) { return name.starts_with(word); });
}

std::string withMarksEncoded(std::string_view link) {
    std::string safe(link.substr(0, endOfIpv6Host(link)));
    for (std::size_t at = safe.size(); at < link.size(); ++at) {
        const char each = link[at];
        // Mattermost takes a last `_` or `~` for the end of emphasis, and leaves it out of the link.
        const bool isMark = isAmong(each, marksInLink) || (at + 1 == link.size() && isAmong(each, "_~"));
        if (isMark || (each == '@' && couldMention(link, at)))
            safe += fmt::format("%{:02X}", static_cast<int>(each));
        else
            safe += each;
    }
    return safe;
}

/// Whether `text` begins with an emoji's name between colons.
bool beginsWithEmoji(std::string_view text) {
    const auto name = text.substr(1);
    const auto* const end = std::ranges::find_if_not(
        name, [](char each) { return isLetterOrDigit(each) || isAmong(each, "_+-"); });
    return end != name.begin() && end != name.end() && *end == ':';
}

/// Whether Markdown reads the character at that place in `line` as a mark.
bool isMarkdownMark(std::string_view line, std::size_t at) {
    const std::string_view before = line.substr(0, at);
    const std::string_view after = line.substr(at + 1);
    if (isAmong(line[at], "-+="))
        return trimmed(before).empty();
    if (isAmong(line[at], ".)"))
        return after.starts_with(' ') && parseInteger(trimmed(before));
    if (line[at] == ':')
        return (before.empty() || !isLetterOrDigit(before.back())) && beginsWithEmoji(line.substr(at));
    return isAmong(line[at], "\\`*_~|[]<>#$");
}

} // namespace

std::string escapedText(std::string_view text, Markup markup) {
    if (markup.words == nullptr)
        return std::string(text);
    std::string safe;
    std::size_t done = 0;
    const auto addWordsUpTo = [&](std::size_t end) {
        const std::string_view plain = text.substr(done, end - done);
        const std::string words = markup.words(plain);
        // An escape directly after a link would be read as a part of it.
        const std::string_view touching = plain.substr(0, plain.find_first_of(" \n"));
        if (done > 0 && !words.starts_with(touching))
            safe += ' ';
        safe += words;
    };
    for (std::size_t at = text.find("http"); at != std::string_view::npos;
         at = text.find("http", std::max(done, at + 1))) {
        const std::string_view link = linkAtStartOf(text.substr(at));
        if (link.empty() || (at > 0 && isLetterOrDigit(text[at - 1])))
            continue;
        addWordsUpTo(at);
        const std::string encoded = withMarksEncoded(link);
        safe += markup.links != nullptr ? markup.links(encoded) : encoded;
        done = at + link.size();
    }
    addWordsUpTo(text.size());
    return safe;
}

std::string withBreakAfter(std::string_view text, std::string_view mark) {
    return fmt::to_string(fmt::join(split(text, mark), fmt::format("{}\u200B", mark)));
}

std::string withoutMentions(std::string_view text) {
    return withBreakAfter(text, "@");
}

std::string withoutMarkdown(std::string_view text) {
    std::string safe;
    for (const std::string_view line : split(text, "\n")) {
        for (std::size_t at = 0; at < line.size(); ++at) {
            if (isMarkdownMark(line, at))
                safe += '\\';
            safe += line[at];
        }
        safe += '\n';
    }
    safe.pop_back();
    return withoutMentions(safe);
}

std::optional<LinkLine> linkLineOf(std::string_view line) {
    const std::string_view label = isRunbookLine(line) ? runbookLabel : "";
    const std::string_view link = linkAtStartOf(line.substr(label.size()));
    if (link.empty() || withMarksEncoded(link) != link)
        return std::nullopt;
    return LinkLine{label, link, line.substr(label.size() + link.size())};
}

bool isRunbookLine(std::string_view line) {
    return line.starts_with(runbookLabel);
}

} // namespace stillgreen::notify
