#include "app/cli/help.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace stillgreen::cli {
namespace {

Page::Table optionTable(std::span<const Option> options) {
    Page::Table table;
    for (const Option& option : options)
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

std::string usageOf(const Command& command) {
    std::string text = fmt::format("stillgreen {}", command.name);
    for (const Option& option : command.options) {
        const std::string name = fmt::format("{}{}", option.name, option.repeats() ? "..." : "");
        if (option.isPositional())
            text += option.isRequired() ? ' ' + name : " [" + name + ']';
    }
    return text + (command.takesProgram ? " [OPTIONS] -- COMMAND..." : " [OPTIONS]");
}

Page overviewHelp(std::string_view group) {
    Page::Table table;
    for (const Command& command : commands())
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

Page commandHelp(const Command& command) {
    Page page;
    page.paragraph({command.summary, "Usage: " + usageOf(command)}).paragraph(linesOf(command.details));
    if (!command.options.empty())
        page.heading("Arguments").table(optionTable(command.options));
    page.heading("Options for every command")
        .table(optionTable(globalOptions()))
        .heading("Example")
        .paragraph(linesOf(command.example, "  "));
    return page;
}

} // namespace stillgreen::cli
