#include "app/http/pages/output.h"

#include "app/http/pages/html.h"
#include "app/present/job_output.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen::web {
namespace {

std::string cssColourOf(const TextStyle::Colour& colour) {
    if (!colour.number)
        return fmt::format("#{:06x}", colour.rgb);
    const int number = *colour.number;
    // The sixteen named colours are chosen to be legible on the output's dark background.
    if (number < 16)
        return std::string(
            nameList("#9aa3af", "#ff8a80", "#5fd08a", "#f0b849", "#8ab4f8", "#e0a0f0", "#6fd6e0", "#e8eaed")
                .at(number % 8));
    if (number >= 232)
        return fmt::format("#{0:02x}{0:02x}{0:02x}", 8 + (number - 232) * 10);
    const auto level = [&](int divisor) {
        const int step = (number - 16) / divisor % 6;
        return step == 0 ? 0 : 55 + step * 40;
    };
    return fmt::format("#{:02x}{:02x}{:02x}", level(36), level(6), level(1));
}

std::string cssOfText(const TextStyle& style) {
    std::string css;
    const bool hasNamedBackground = style.background && style.background->number.value_or(16) < 16;
    if (hasNamedBackground)
        css += "color:#14171b;";
    else if (style.foreground)
        css += "color:" + cssColourOf(*style.foreground) + ';';
    if (style.background)
        css += "background:" + cssColourOf(*style.background) + ';';
    for (const auto& [isSet, rule] : {std::pair{style.bold, "font-weight:700;"},
                                      {style.faint, "opacity:.7;"},
                                      {style.italic, "font-style:italic;"},
                                      {style.underline, "text-decoration:underline;"}})
        if (isSet)
            css += rule;
    return css;
}

/// The HTML of each line. A line that would take more than a few kilobytes is cut, and sets `isCut`.
std::vector<std::string> linesOfOutput(std::string_view output, bool& isCut) {
    constexpr std::size_t mostLineBytes = 2000;
    std::vector<std::string> lines(1);
    for (const auto& [text, style] : styledTextOf(output)) {
        const std::string css = cssOfText(style);
        for (const std::string_view part : split(text, "\n")) {
            if (part.data() != text.data())
                lines.emplace_back();
            const std::size_t room = mostLineBytes - std::min(mostLineBytes, lines.back().size());
            isCut = isCut || part.size() > room;
            if (part.empty() || room == 0)
                continue;
            const std::string html = escapedForHtml(shortened(part, room));
            lines.back() += css.empty() ? html : fmt::format(R"(<span style="{}">{}</span>)", css, html);
        }
    }
    if (lines.size() > 1 && lines.back().empty())
        lines.pop_back();
    return lines;
}

} // namespace

OutputHtml outputHtml(std::string_view output, std::optional<std::size_t> errorLine) {
    constexpr std::size_t mostBytes = 36'000;
    constexpr std::size_t linesBefore = 4;
    constexpr std::size_t linesAfter = 6;
    OutputHtml result;
    const std::vector<std::string> lines = linesOfOutput(output, result.isCut);
    const std::size_t focus = std::min(errorLine.value_or(lines.size()), lines.size() - 1);

    // The lines that are kept grow outwards from the focus.
    std::size_t first = focus;
    std::size_t end = focus + 1;
    for (std::size_t bytes = 0; bytes < mostBytes && (first > 0 || end < lines.size());) {
        if (first > 0)
            bytes += lines[--first].size() + 1;
        if (end < lines.size())
            bytes += lines[end++].size() + 1;
    }
    result.isCut = result.isCut || first > 0 || end < lines.size();

    const auto preOf = [&](std::size_t from, std::size_t to) {
        // A parser drops the line end that follows the tag.
        std::string html = "<pre>\n";
        for (std::size_t line = from; line < to; ++line)
            html += line == errorLine ? R"(<mark id="error">)" + lines[line] + "</mark>" : lines[line] + '\n';
        return html + "</pre>";
    };
    const auto folded = [&](std::size_t from, std::size_t to, std::string_view which) -> std::string {
        if (from == to)
            return "";
        return fmt::format(R"(<details id="{0}"><summary>{1}</summary>{2}</details>)", which,
                           counted(to - from, fmt::format("{} line", which)), preOf(from, to));
    };
    const std::size_t shownBefore = errorLine ? linesBefore : linesBefore + linesAfter;
    // Folding only a few lines would save nothing.
    const std::size_t openFrom = focus - first > shownBefore + 2 ? focus - shownBefore : first;
    const std::size_t openTo = end - focus > linesAfter + 3 ? focus + 1 + linesAfter : end;
    result.html = fmt::format(R"(<div class="output">{}{}{}</div>)", folded(first, openFrom, "earlier"),
                              preOf(openFrom, openTo), folded(openTo, end, "later"));
    return result;
}

} // namespace stillgreen::web
