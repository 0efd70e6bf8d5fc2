#include "app/lanes/lane_graph.h"

#include "app/present/lane_words.h"
#include "core/base/transformed.h"
#include "core/json/array.h"
#include "core/reconcile/inputs.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// The graph's arrows, as pairs of indexes into `assessment.lanes`: an input, and the lane that needs it.
std::vector<std::pair<std::size_t, std::size_t>> arrowsOf(const Assessment& assessment) {
    const NeedsGraph graph(transformed(assessment.lanes, &LaneVerdict::lane));
    std::vector<std::pair<std::size_t, std::size_t>> arrows;
    for (std::size_t lane = 0; lane < assessment.lanes.size(); ++lane)
        for (const std::size_t input : graph.neededBy(lane, assessment.asOf))
            arrows.emplace_back(input, lane);
    return arrows;
}

std::string_view fillOf(Reason reason) {
    switch (toneOf(reason)) {
    case Tone::Good: return "#d3f0dc";
    case Tone::Bad: return "#fad4d1";
    case Tone::Warning: return "#fbe9c0";
    default: return "#e8e8e8";
    }
}

std::string graphInDot(const Assessment& assessment) {
    std::string text = "digraph lanes {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];\n";
    for (std::size_t position = 0; const LaneVerdict& verdict : assessment.lanes)
        text += fmt::format("  n{} [label=\"{}\\n{}\", fillcolor=\"{}\"];\n", position++,
                            escapedForDot(verdict.lane->id()), reasonInWords(verdict.reason),
                            fillOf(verdict.reason));
    for (const auto& [input, reader] : arrowsOf(assessment))
        text += fmt::format("  n{} -> n{};\n", input, reader);
    return text + "}\n";
}

/// Mermaid reads Markdown and HTML in a label, so punctuation is written as numeric entities.
std::string escapedForMermaid(std::string_view text) {
    std::string safe;
    for (const char each : printable(text))
        if (!isAscii(each) || isAsciiLetter(each) || isDigit(each) || contains(" -/.", {&each, 1}))
            safe += each;
        else
            safe += fmt::format("#{};", int{each});
    return safe;
}

std::string graphInMermaid(const Assessment& assessment) {
    std::string text = "flowchart LR\n";
    for (std::size_t position = 0; const LaneVerdict& verdict : assessment.lanes)
        text += fmt::format("  n{0}(\"{1}<br>{2}\")\n  style n{0} fill:{3},color:#000\n", position++,
                            escapedForMermaid(verdict.lane->id()), reasonInWords(verdict.reason),
                            fillOf(verdict.reason));
    for (const auto& [input, reader] : arrowsOf(assessment))
        text += fmt::format("  n{} --> n{}\n", input, reader);
    return text;
}

Json graphJson(const Assessment& assessment) {
    const auto nodeJson = [](const LaneVerdict& verdict) -> Json {
        return {{"id", verdict.lane->id()},
                {"state", nameOf(verdict.state())},
                {"reason", nameOf(verdict.reason)}};
    };
    const auto arrowJson = [&](const auto& arrow) -> Json {
        return {{"from", assessment.lanes[arrow.first].lane->id()},
                {"to", assessment.lanes[arrow.second].lane->id()}};
    };
    return {{"lanes", json::arrayOf(assessment.lanes, nodeJson)},
            {"edges", json::arrayOf(arrowsOf(assessment), arrowJson)}};
}

} // namespace

Report graphReport(const Status& status) {
    const Assessment& assessment = status.assessment;
    return {.page = [&] { return Page().verbatim(graphInDot(assessment)); },
            .json = [&] { return graphJson(assessment); },
            .dot = [&] { return graphInDot(assessment); },
            .mermaid = [&] { return graphInMermaid(assessment); },
            .asOf = assessment.asOf,
            .holdsUntil = assessment.holdsUntil};
}

} // namespace stillgreen
