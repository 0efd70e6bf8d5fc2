#pragma once

#include "app/present/tone.h"
#include "core/json/writer.h"

#include <string>
#include <variant>
#include <vector>

/// The `present` module turns verdicts and records into words. A feature describes its result as a Page (this
/// file) and as JSON, which together make a Report (report.h), and the renderers here write the Page as
/// terminal text or Markdown. status.h and lane_words.h hold what is said about lanes. Nothing here decides a
/// verdict.
namespace stillgreen {

/// A stretch of text in one tone.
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

/// A report for people, not yet rendered as terminal text or Markdown. All of its text is plain and may come
/// from a user. Each renderer escapes it, so that no report has to.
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
    /// A table with no header is a list of names, each followed by its values.
    struct Table {
        std::vector<std::string> header;
        std::vector<std::vector<Line>> rows;
    };
    /// Preformatted text, such as a job's output, whose indents and tabs are kept.
    struct Verbatim {
        std::string text;
    };
    using Block = std::variant<Heading, Paragraph, Bullets, Table, Verbatim>;

    std::vector<Block> blocks;

    Page& heading(std::string text);
    Page& line(Line line);

    /// `paragraph`, `bullets`, `table` and `verbatim` add no block when their content is empty.
    Page& paragraph(std::vector<Line> lines);
    Page& bullets(std::string title, std::vector<std::string> items);
    Page& table(Table table);
    Page& verbatim(std::string text);

    /// Adds `line` only if the page is still empty: `Page().table(rows).orIfEmpty("There are none.")`.
    Page& orIfEmpty(Line line);
};

[[nodiscard]] std::string toTerminal(const Page& page, bool colour);
[[nodiscard]] std::string toMarkdown(const Page& page);
/// A whole HTML document with inline styles, as mail needs.
[[nodiscard]] std::string toHtml(const Page& page);

/// Escapes `text` for HTML, both in content and in a quoted attribute.
[[nodiscard]] std::string escapedForHtml(std::string_view text);

/// `text` on one line, with control codes and direction overrides spelled out, as `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

/// Like `printable`, but keeps line ends and tabs. Every line of the result ends in a newline.
[[nodiscard]] std::string printableLines(std::string_view text);

/// Escapes `text` for use inside a quoted string of Graphviz's DOT language.
[[nodiscard]] std::string escapedForDot(std::string_view text);

/// CSV with a header, a row for each object of `objects`, and a column for each of `keys`.
[[nodiscard]] std::string csvOf(const Json& objects, std::span<const std::string_view> keys);

} // namespace stillgreen
