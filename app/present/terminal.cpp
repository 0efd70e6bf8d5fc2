#include "app/present/page.h"
#include "core/base/transformed.h"
#include "core/base/utf8.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// The limit on a column's width. A longer cell overflows, rather than widening every row.
constexpr std::size_t widestColumn = 52;

class TerminalWriter {
public:
    explicit TerminalWriter(bool colour) : colour_(colour) {}

    std::string write(const Page& page) && {
        bool afterHeading = true;
        for (const Page::Block& block : page.blocks) {
            if (!afterHeading)
                text_ += '\n';
            std::visit([this](const auto& each) { put(each); }, block);
            afterHeading = std::holds_alternative<Page::Heading>(block);
        }
        return std::move(text_);
    }

private:
    static std::size_t widthOf(const Line& line) {
        std::size_t width = 0;
        for (const Piece& piece : line.pieces)
            width += displayWidth(printable(piece.text));
        return width;
    }

    void put(const Line& line) {
        constexpr auto codes = nameList("", "2", "1", "32", "33", "1;31", "1;4");
        for (const auto& [text, tone] : line.pieces) {
            if (colour_ && tone != Tone::Plain)
                text_.append("\x1b[")
                    .append(codes.at(static_cast<std::size_t>(tone)))
                    .append("m" + printable(text) + "\x1b[0m");
            else
                text_ += tone == Tone::Marked ? '[' + printable(text) + ']' : printable(text);
        }
    }

    void endLine() {
        text_.erase(text_.find_last_not_of(' ') + 1);
        text_ += '\n';
    }

    void put(const Page::Heading& heading) {
        put(Line(heading.text, Tone::Strong));
        endLine();
    }

    void put(const Page::Paragraph& paragraph) {
        for (const Line& line : paragraph.lines) {
            put(line);
            endLine();
        }
    }

    void put(const Page::Verbatim& verbatim) { text_ += printableLines(verbatim.text); }

    void put(const Page::Bullets& bullets) {
        put(Page::Heading{bullets.title});
        for (const std::string& item : bullets.items) {
            put(Line("  - " + item));
            endLine();
        }
    }

    void put(const Page::Table& table) {
        const auto header =
            transformed(table.header, [](const auto& title) { return Line(title, Tone::Muted); });
        std::vector<std::size_t> widths(table.rows.front().size());
        const auto measure = [&](const std::vector<Line>& row) {
            for (std::size_t column = 0; column < row.size(); ++column)
                widths[column] = std::max(widths[column], std::min(widthOf(row[column]), widestColumn));
        };
        const auto putRow = [&](const std::vector<Line>& row) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                put(row[column]);
                text_.append(2 + widths[column] - std::min(widths[column], widthOf(row[column])), ' ');
            }
            endLine();
        };
        measure(header);
        std::ranges::for_each(table.rows, measure);
        if (!header.empty())
            putRow(header);
        std::ranges::for_each(table.rows, putRow);
    }

    bool colour_;
    std::string text_;
};

} // namespace

std::string toTerminal(const Page& page, bool colour) {
    return TerminalWriter(colour).write(page);
}

} // namespace stillgreen
