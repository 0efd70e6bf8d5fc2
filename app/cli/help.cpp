#include "app/cli/help.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen::cli {
namespace {

Page::Table optionTable(std::span<const Parameter> options) {
    Page::Table table;
    for (const Parameter& option : options)
        table.rows.push_back({fmt::format("  {} {}", option.name, option.value), option.help});
    return table;
}

std::vector<Line> linesOf(std::string_view text, std::string_view indent = {}) {
    std::vector<Line> lines;
    if (!text.empty())
        for (const std::string_view line : split(text, "\n"))
            lines.emplace_back(fmt::format("{}{}", indent, line));
    return lines;
}

} // namespace

std::string usageOf(const Operation& command) {
    std::string text = fmt::format("stillgreen {}", command.name);
    for (const Parameter& option : command.parameters) {
        const std::string name = fmt::format("{}{}", option.name, option.repeats() ? "..." : "");
        if (option.isPositional())
            text += option.isRequired() ? ' ' + name : " [" + name + ']';
    }
    return text + (command.takesProgram ? " [OPTIONS] -- COMMAND..." : " [OPTIONS]");
}

Page overviewHelp(std::string_view group) {
    Page::Table table;
    for (const Operation& command : commands())
        if (command.name.starts_with(group))
            table.rows.push_back({fmt::format("  {}", command.name), command.summary});

    Page page;
    page.paragraph({purpose, "Usage: stillgreen COMMAND [OPTIONS]"})
        .heading("Commands")
        .table(std::move(table))
        .heading("Options for every command")
        .table(optionTable(globalOptions()))
        .paragraph({fmt::format("Exit status: {}", exitStatuses),
                    "Start with `stillgreen demo`. `stillgreen COMMAND --help` says more, with an example."});
    return page;
}

Page commandHelp(const Operation& command) {
    Page page;
    page.paragraph({command.summary, "Usage: " + usageOf(command)}).paragraph(linesOf(command.details));
    if (!command.parameters.empty())
        page.heading("Arguments").table(optionTable(command.parameters));
    page.heading("Options for every command")
        .table(optionTable(globalOptions()))
        .heading("Example")
        .paragraph(linesOf(command.example, "  "));
    return page;
}

} // namespace stillgreen::cli
