#include "core/base/terminal_text.h"

#include "core/base/text.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stillgreen {
namespace {

/// Consumes the colour that follows the ANSI code 38 or 48, which is `5;N` or `2;R;G;B`.
std::optional<TextStyle::Colour> takeColour(std::span<const std::uint8_t>& codes) {
    const std::size_t length = std::min<std::size_t>(codes.size(), !codes.empty() && codes[0] == 5 ? 2 : 4);
    const std::span<const std::uint8_t> taken = codes.first(length);
    codes = codes.subspan(length);
    if (length == 2 && taken[0] == 5)
        return TextStyle::Colour{taken[1]};
    if (length == 4 && taken[0] == 2)
        return TextStyle::Colour{.rgb = taken[1] * 0x10000U + taken[2] * 0x100U + taken[3]};
    return std::nullopt;
}

void applyStyleCodes(std::string_view parameters, TextStyle& style) {
    std::vector<std::uint8_t> all;
    for (const std::string_view each : split(parameters, ";"))
        all.push_back(static_cast<std::uint8_t>(
            std::clamp<std::int64_t>(parseInteger(each).value_or(each.empty() ? 0 : 255), 0, 255)));
    for (std::span<const std::uint8_t> codes = all; !codes.empty();) {
        const int code = codes.front();
        codes = codes.subspan(1);
        const bool isForeground = code / 10 == 3 || code / 10 == 9;
        const bool isBackground = code / 10 == 4 || code / 10 == 10;
        auto& colour = isForeground ? style.foreground : style.background;
        switch (code) {
        case 0: style = {}; break;
        case 1: style.bold = true; break;
        case 2: style.faint = true; break;
        case 22: style.bold = style.faint = false; break;
        case 3:
        case 23: style.italic = code == 3; break;
        case 4:
        case 24: style.underline = code == 4; break;
        case 38:
        case 48: colour = takeColour(codes); break;
        case 39:
        case 49: colour.reset(); break;
        default:
            if (code % 10 < 8 && (isForeground || isBackground))
                colour = TextStyle::Colour{static_cast<std::uint8_t>(code % 10 + (code >= 90 ? 8 : 0))};
        }
    }
}

/// Skips one escape sequence, and applies it to `style` if it sets a style. `rest` is the rest of a line,
/// from just after the escape character. Returns the text after the sequence.
std::string_view afterEscape(std::string_view rest, TextStyle& style) {
    const auto lengthWhile = [&](std::size_t from, char least, char most) {
        while (from < rest.size() && rest[from] >= least && rest[from] <= most)
            ++from;
        return from;
    };
    if (rest.starts_with(']')) {
        rest.remove_prefix(std::min(rest.find_first_of("\a\x1b"), rest.size()));
        return rest.starts_with('\a') ? rest.substr(1) : rest;
    }
    const std::size_t last = rest.starts_with('[') ? lengthWhile(1, ' ', '?') : lengthWhile(0, ' ', '/');
    if (last == rest.size() || !isAscii(rest[last]))
        return rest.substr(last);
    if (rest.starts_with('[') && rest[last] == 'm')
        applyStyleCodes(rest.substr(1, last - 1), style);
    return rest.substr(last + 1);
}

std::vector<StyledText> styledLine(std::string_view line, TextStyle& style) {
    std::vector<StyledText> pieces;
    bool isDrawnOver = false;
    while (!line.empty()) {
        const std::size_t end = std::min(line.find_first_of("\x1b\r"), line.size());
        if (end > 0) {
            if (std::exchange(isDrawnOver, false))
                pieces.clear();
            pieces.push_back({std::string(line.substr(0, end)), style});
            line.remove_prefix(end);
        } else if (line.front() == '\r') {
            isDrawnOver = true;
            line.remove_prefix(1);
        } else {
            line = afterEscape(line.substr(1), style);
        }
    }
    return pieces;
}

} // namespace

std::vector<StyledText> parseTerminalText(std::string_view output) {
    std::vector<StyledText> pieces;
    const auto add = [&](const StyledText& piece) {
        if (!pieces.empty() && pieces.back().style == piece.style)
            pieces.back().text += piece.text;
        else
            pieces.push_back(piece);
    };
    TextStyle style;
    bool isFirst = true;
    for (const std::string_view line : split(output, "\n")) {
        if (!std::exchange(isFirst, false))
            add({"\n", style});
        std::ranges::for_each(styledLine(line, style), add);
    }
    return pieces;
}

std::string withoutEscapes(std::string_view output) {
    if (!contains(output, "\x1b") && !contains(output, "\r"))
        return std::string(output);
    std::string plain;
    for (const StyledText& piece : parseTerminalText(output))
        plain += piece.text;
    return plain;
}

} // namespace stillgreen
