#include "app/http/pages/badge.h"

#include "app/http/pages/html.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <fmt/format.h>

namespace stillgreen::web {
namespace {

/// About how many pixels `text` takes in Verdana at 11 px. The badge fits the text to this width, so another
/// font cannot overflow it.
std::size_t widthInBadge(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const std::string_view character = text.substr(0, std::max<std::size_t>(characterLength(text), 1));
        text.remove_prefix(character.size());
        if (contains(" !'(),-./:;I[]fijlrt|", character))
            width += 4;
        else if (contains("%@MWmw", character))
            width += 11;
        else if (character.size() > 1)
            width += std::array{0, 8, 12}.at(std::min<std::size_t>(displayWidth(character), 2));
        else
            width += character.front() >= 'A' && character.front() <= 'Z' ? 8 : 7;
    }
    return width;
}

std::string_view badgeColourOf(Tone tone) {
    switch (tone) {
    case Tone::Good: return "#17753a";
    case Tone::Bad: return "#b3261e";
    case Tone::Warning: return "#8a5a00";
    default: return "#6b7480";
    }
}

} // namespace

std::string badgeSvg(std::string_view label, const Piece& word) {
    constexpr std::size_t margin = 6;
    const std::string name = printable(shortened(label, 60));
    const std::size_t left = widthInBadge(name) + 2 * margin;
    const std::size_t whole = left + widthInBadge(word.text) + 2 * margin;
    const auto textAt = [](std::size_t from, std::string_view text) {
        return fmt::format(R"(<text x="{}" y="14" textLength="{}" lengthAdjust="spacingAndGlyphs">{}</text>)",
                           from + margin, widthInBadge(text), escapedForHtml(text));
    };
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img"><title>{1}: {2}</title><rect width="{0}" height="20" rx="3" fill="{3}"/>)"
        R"(<path d="M3 0H{4}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/><g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{5}{6}</g></svg>)"
        "\n",
        whole, escapedForHtml(name), word.text, badgeColourOf(word.tone), left, textAt(0, name),
        textAt(left, word.text));
}

} // namespace stillgreen::web
