#include "app/present/page.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string htmlOfText(std::string_view text) {
    return escapedForHtml(printable(text));
}

std::string htmlOfLine(const Line& line) {
    // A style for each Tone. The colours can be read on a light and on a dark ground.
    constexpr auto styles = nameList("", "color:#767676", "font-weight:bold", "color:#1a8a4a",
                                     "color:#b36b00", "color:#d93025", "font-weight:bold");
    std::string html;
    for (const Piece& piece : line.pieces)
        html += fmt::format(R"(<span style="{}">{}</span>)", styles.at(static_cast<std::size_t>(piece.tone)),
                            htmlOfText(piece.text));
    return html;
}

std::string htmlOfTable(const Page::Table& table) {
    std::string html = R"(<table cellpadding="4"><tr>)";
    for (const std::string& name : table.header)
        html += fmt::format(R"(<th align="left">{}</th>)", htmlOfText(name));
    for (const std::vector<Line>& row : table.rows) {
        html += "</tr>\n<tr>";
        for (const Line& cell : row)
            html += fmt::format("<td>{}</td>", htmlOfLine(cell));
    }
    return html + "</tr></table>";
}

std::string htmlOfBlock(const Page::Block& block) {
    return std::visit(
        Overloaded{
            [](const Page::Heading& heading) { return fmt::format("<h3>{}</h3>", htmlOfText(heading.text)); },
            [](const Page::Paragraph& paragraph) {
                std::string html;
                for (const Line& line : paragraph.lines)
                    html += fmt::format("<p>{}</p>", htmlOfLine(line));
                return html;
            },
            [](const Page::Bullets& bullets) {
                std::string html = fmt::format("<h4>{}</h4><ul>", htmlOfText(bullets.title));
                for (const std::string& item : bullets.items)
                    html += fmt::format("<li>{}</li>", htmlOfText(item));
                return html + "</ul>";
            },
            [](const Page::Table& table) { return htmlOfTable(table); },
            [](const Page::Verbatim& verbatim) {
                return fmt::format("<pre>{}</pre>", escapedForHtml(printableLines(verbatim.text)));
            }},
        block);
}

} // namespace

std::string escapedForHtml(std::string_view text) {
    std::string safe;
    for (const char each : text) {
        if (contains("<>&\"'", {&each, 1}))
            safe += fmt::format("&#{};", int{each});
        else
            safe += each;
    }
    return safe;
}

std::string toHtml(const Page& page) {
    std::string html =
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><body style="font-family:sans-serif">)";
    for (const Page::Block& block : page.blocks)
        html += '\n' + htmlOfBlock(block);
    return html + "\n</body></html>\n";
}

} // namespace stillgreen
