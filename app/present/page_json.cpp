#include "app/present/page_json.h"

#include "core/json/array.h"

#include <algorithm>

namespace stillgreen {
namespace {

/// A line is a list of pairs, each of a text and the number of its tone.
Json linesAsJson(const std::vector<Line>& lines) {
    return json::arrayOf(lines, [](const Line& line) {
        return json::arrayOf(line.pieces, [](const Piece& piece) {
            return Json::array({piece.text, piece.tone});
        });
    });
}

Json blockAsJson(const Page::Block& block) {
    if (const auto* heading = std::get_if<Page::Heading>(&block))
        return {{"heading", heading->text}};
    if (const auto* paragraph = std::get_if<Page::Paragraph>(&block))
        return {{"lines", linesAsJson(paragraph->lines)}};
    if (const auto* bullets = std::get_if<Page::Bullets>(&block))
        return {{"title", bullets->title}, {"items", bullets->items}};
    if (const auto* table = std::get_if<Page::Table>(&block))
        return {{"header", table->header}, {"rows", json::arrayOf(table->rows, linesAsJson)}};
    return {{"verbatim", std::get<Page::Verbatim>(block).text}};
}

std::string anyText(const json::Value& value) {
    return std::string(value.textOrEmpty());
}

Piece readPiece(const json::Value& pair) {
    Piece piece;
    pair.forEachItem([&](const json::Value& item) {
        if (item.is(json::Kind::String))
            piece.text = item.textOrEmpty();
        else if (item.integer() >= 0 && item.integer() <= static_cast<int>(Tone::Marked))
            piece.tone = static_cast<Tone>(item.integer());
    });
    return piece;
}

std::vector<Line> readLines(const json::Value& lines) {
    return lines.list([](const json::Value& pieces) {
        Line line;
        line.pieces = pieces.list(readPiece);
        return line;
    });
}

Page::Table readTable(const json::Value& block) {
    Page::Table table{block.at("header").list(anyText), block.at("rows").list(readLines)};
    const auto isTooWide = [&](const auto& row) { return row.size() > table.rows.front().size(); };
    if (table.rows.empty() || isTooWide(table.header) || std::ranges::any_of(table.rows, isTooWide))
        block.refuse("expected a table whose first row has every column");
    return table;
}

Page::Block readBlock(const json::Value& block) {
    if (block.has("heading"))
        return Page::Heading{anyText(block.at("heading"))};
    if (block.has("lines"))
        return Page::Paragraph{readLines(block.at("lines"))};
    if (block.has("items"))
        return Page::Bullets{anyText(block.at("title")), block.at("items").list(anyText)};
    if (block.has("rows"))
        return readTable(block);
    return Page::Verbatim{anyText(block.at("verbatim"))};
}

} // namespace

Json toJson(const Page& page) {
    return json::arrayOf(page.blocks, blockAsJson);
}

Page readReportPage(const json::Value& blocks) {
    return {blocks.list(readBlock)};
}

} // namespace stillgreen
