#include "app/present/page.h"

#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/base/utf8.h"
#include "snapshots/tables/rows.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen {

Line& Line::add(std::string_view text, Tone tone) {
    pieces.push_back({std::string(text), tone});
    return *this;
}

Page& Page::heading(std::string text) {
    blocks.emplace_back(Heading{std::move(text)});
    return *this;
}

Page& Page::line(Line line) {
    return paragraph({std::move(line)});
}

Page& Page::paragraph(std::vector<Line> lines) {
    if (!lines.empty())
        blocks.emplace_back(Paragraph{std::move(lines)});
    return *this;
}

Page& Page::bullets(std::string title, std::vector<std::string> items) {
    if (!items.empty())
        blocks.emplace_back(Bullets{std::move(title), std::move(items)});
    return *this;
}

Page& Page::table(Table table) {
    if (!table.rows.empty())
        blocks.emplace_back(std::move(table));
    return *this;
}

Page& Page::verbatim(std::string text) {
    if (!text.empty())
        blocks.emplace_back(Verbatim{std::move(text)});
    return *this;
}

Page& Page::orIfEmpty(Line line) {
    return blocks.empty() ? this->line(std::move(line)) : *this;
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
        return std::string(text);
    std::string safe;
    while (!text.empty()) {
        const char32_t character = takeCharacter(text);
        const auto code = static_cast<std::uint32_t>(character);
        // These are Unicode's line and paragraph separators, and its controls of the direction of text.
        const bool changesLayout = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        if (character == '\n' || character == '\t')
            safe += ' ';
        else if (code < 0x20 || (code >= 0x7F && code < 0xA0))
            safe += fmt::format("\\x{:02x}", code);
        else if (changesLayout)
            safe += fmt::format("\\u{:04x}", code);
        else
            appendCharacter(safe, character);
    }
    return safe;
}

std::string printableLines(std::string_view text) {
    std::string safe;
    for (std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), "\n")) {
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        for (const std::string_view cell : split(line, "\t"))
            safe += printable(cell) + '\t';
        safe.back() = '\n';
    }
    return safe;
}

std::string escapedForDot(std::string_view text) {
    std::string safe;
    // Graphviz reads entities even in a plain string.
    for (const char character : printable(text))
        if (character == '&')
            safe += "&amp;";
        else if (character == '"' || character == '\\')
            safe += {'\\', character};
        else
            safe += character;
    return safe;
}

std::string csvOf(const Json& objects, std::span<const std::string_view> keys) {
    std::string text = tables::csvLine(std::vector<std::string>(keys.begin(), keys.end()));
    for (const Json& object : objects) {
        text += tables::csvLine(transformed(keys, [&](std::string_view key) -> std::string {
            const Json& value = object.at(std::string(key));
            if (value.is_null())
                return {};
            return value.is_string() ? printable(value.get<std::string>()) : value.dump();
        }));
    }
    return text;
}

} // namespace stillgreen
