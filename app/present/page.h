#pragma once

#include "app/present/tone.h"
#include "core/json/writer.h"

#include <string>
#include <variant>
#include <vector>

namespace stillgreen {

struct Piece {
    std::string text;
    Tone tone = Tone::Plain;
};

/// One line of text, in pieces that may differ in tone.
struct Line {
    std::vector<Piece> pieces;

    Line() = default;
    Line(std::string text, Tone tone = Tone::Plain) : pieces{{std::move(text), tone}} {}
    Line(std::string_view text, Tone tone = Tone::Plain) : Line(std::string(text), tone) {}
    Line(const char* text, Tone tone = Tone::Plain) : Line(std::string(text), tone) {}

    Line& add(std::string_view text, Tone tone = Tone::Plain);
};

/// A report for people, before it has a format. All of its text is plain and may be a user's: each
/// format escapes it, so that no report has to.
struct Page {
    struct Heading {
        std::string text;
    };
    struct Paragraph {
        std::vector<Line> lines;
    };
    struct Bullets {
        std::string title;
        std::vector<std::string> items;
    };
    /// With no header, its rows are names and their values.
    struct Table {
        std::vector<std::string> header;
        std::vector<std::vector<Line>> rows;
    };
    /// A job's own lines, with their indents and tabs.
    struct Verbatim {
        std::string text;
    };
    using Block = std::variant<Heading, Paragraph, Bullets, Table, Verbatim>;

    std::vector<Block> blocks;

    Page& heading(std::string text);
    Page& line(Line line);

    /// These four add nothing when they have nothing to show.
    Page& paragraph(std::vector<Line> lines);
    Page& bullets(std::string title, std::vector<std::string> items);
    Page& table(Table table);
    Page& verbatim(std::string text);
};

[[nodiscard]] std::string toTerminal(const Page& page, bool colour);
[[nodiscard]] std::string toMarkdown(const Page& page);

/// `text` on one line, with control codes and direction overrides spelled out, as `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

/// The same for several lines, whose line ends and tabs are kept. Each has a line end.
[[nodiscard]] std::string printableLines(std::string_view text);

/// `text` for the inside of a quoted DOT string.
[[nodiscard]] std::string escapedForDot(std::string_view text);

/// A row for each object of `objects`, with a column for each of `keys`.
[[nodiscard]] std::string csvOf(const Json& objects, std::span<const std::string_view> keys);

} // namespace stillgreen
