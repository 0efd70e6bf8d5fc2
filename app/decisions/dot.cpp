#include "app/decisions/reports.h"
#include "app/decisions/staleness.h"
#include "app/decisions/words.h"
#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/base/transformed.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

std::string labelOf(std::initializer_list<std::string_view> lines) {
    const auto escapedLine = [](std::string_view line) { return escapedForDot(shortened(line, 120)); };
    return '"' + joinedParts(transformed(lines, escapedLine), "\\n") + '"';
}

std::string_view colourOf(bool isBroken) {
    return isBroken ? "firebrick" : "darkorange3";
}

} // namespace

std::string dotOf(const Staleness& staleness) {
    // Nodes are named by numbers, so that users' text appears only inside quoted labels.
    std::map<Premise, std::size_t> numbers;
    std::string nodes;
    const auto declare = [&](const Premise& premise, const std::string& attributes) {
        const auto [entry, isNew] = numbers.try_emplace(premise, numbers.size());
        if (isNew)
            nodes += fmt::format("  n{} [{}];\n", entry->second, attributes);
        return entry->second;
    };
    for (const DecisionAlert& alert : staleness.alerts)
        declare(alert.status.premise,
                fmt::format(
                    "shape=box, color={}, label={}", colourOf(isStale(alert.status.state)),
                    labelOf({alert.decision.label, fmt::format("{}, {} priority", nameOf(alert.status.state),
                                                               nameOf(alert.priority()))})));

    std::set<std::string> edges;
    for (const DecisionAlert& alert : staleness.alerts) {
        for (const Cause& cause : alert.status.causes) {
            const std::vector<Premise> path = cause.path();
            const Finding& finding = cause.finding();
            std::size_t below =
                declare(path.back(),
                        fmt::format("color={}, label={}", colourOf(finding.answer() == Answer::Changed),
                                    labelOf({path.back().reference(), finding.title,
                                             findingReasonInWords(finding.reason), valuesInWords(finding)})));
            for (std::size_t step = path.size() - 1; step-- > 0;) {
                const std::size_t above = declare(path[step], "shape=box, label=" + labelOf({path[step].id}));
                edges.insert(
                    fmt::format("  n{} -> n{}{};\n", std::exchange(below, above), above,
                                cause.omitted() > 0 && step + 2 == path.size() ? " [style=dashed]" : ""));
            }
        }
    }
    return fmt::format("digraph stale {{\n  rankdir=LR;\n{}{}}}\n", nodes, fmt::join(edges, ""));
}

} // namespace stillgreen
