#include "app/present/page.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/base/transformed.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char character : printable(text)) {
        if (const std::size_t entity = std::string_view("<>&").find(character);
            entity != std::string_view::npos)
            safe += nameList("&lt;", "&gt;", "&amp;").at(entity);
        else if (std::string_view("\\`*_[]|#~$").find(character) != std::string_view::npos)
            safe += {'\\', character};
        else
            safe += character;
    }
    return safe;
}

/// Escapes the start of a line, where Markdown would otherwise see a list, a rule or a code block.
std::string atLineStart(std::string_view markdown) {
    std::string text(trimmed(markdown));
    const std::size_t mark = text.find_first_not_of("0123456789");
    const std::string_view openers = mark == 0 ? "-+=" : ".)";
    if (mark != std::string::npos && openers.find(text[mark]) != std::string_view::npos)
        text.insert(mark, "\\");
    return text;
}

std::string inlined(const Line& line) {
    std::string text;
    for (const auto& [piece, tone] : line.pieces) {
        const bool standsOut = tone == Tone::Strong || tone == Tone::Bad || tone == Tone::Marked;
        const bool canBeBold = !piece.empty() && trimmed(piece) == piece;
        text += standsOut && canBeBold ? "**" + escaped(piece) + "**" : escaped(piece);
    }
    return text;
}

std::string tableText(const Page::Table& table) {
    std::string text;
    if (table.header.empty()) {
        for (const std::vector<Line>& row : table.rows) {
            text += "- " + atLineStart(inlined(row.front())) + ':';
            for (const Line& cell : std::span(row).subspan(1))
                text += ' ' + inlined(cell);
            text += '\n';
        }
        return text;
    }
    std::string rule = "|";
    text = "|";
    for (const std::string& title : table.header) {
        text += ' ' + escaped(title) + " |";
        rule += " --- |";
    }
    text += '\n' + rule + '\n';
    for (const std::vector<Line>& row : table.rows) {
        text += '|';
        for (const Line& cell : row)
            text += ' ' + inlined(cell) + " |";
        text += '\n';
    }
    return text;
}

} // namespace

std::string toMarkdown(const Page& page) {
    const Overloaded blockText{
        [](const Page::Heading& heading) { return "## " + escaped(heading.text) + '\n'; },
        [](const Page::Paragraph& paragraph) {
            std::string text;
            for (const Line& line : paragraph.lines)
                text += (text.empty() ? "" : "\\\n") + atLineStart(inlined(line));
            return text + '\n';
        },
        [](const Page::Bullets& bullets) {
            std::string text = "### " + escaped(bullets.title) + "\n\n";
            for (const std::string& item : bullets.items)
                text += "- " + atLineStart(escaped(item)) + '\n';
            return text;
        },
        [](const Page::Verbatim& verbatim) {
            std::string fence = "```";
            while (contains(verbatim.text, fence))
                fence += '`';
            return fence + '\n' + printableLines(verbatim.text) + fence + '\n';
        },
        [](const Page::Table& table) { return tableText(table); }};

    const auto textOf = [&](const Page::Block& block) { return std::visit(blockText, block); };
    return fmt::to_string(fmt::join(transformed(page.blocks, textOf), "\n"));
}

} // namespace stillgreen
