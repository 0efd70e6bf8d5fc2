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

/// Commands are named with commas between them.
struct Task {
    std::string_view title;
    std::string_view chief; ///< Shown with their summaries.
    std::string_view others;
};

constexpr std::array tasks{
    Task{"Ask whether it is still green", "status,dashboards,incidents,open",
         "watch,history,runs,output,stats,lane list,lane show,lane graph,demo"},
    Task{"Bring in evidence", "discover,run,lane add,source add,import",
         "report,flush,sync,source list,source set,source remove,apply,schedule,lane set,lane pair,lane "
         "pause,lane resume,lane "
         "retire,lane "
         "rename,lane export"},
    Task{"Be told", "channel add,serve,ack",
         "unack,note,handover,notify,channel set,channel remove,key rotate,key revoke"},
    Task{"Work as a team", "login,activity", "whoami,logout,token add,token list,token revoke"},
    Task{"Guard decisions and agents", "decide,stale,guard,hook install,mcp",
         "check,observe,fact add,fact retract,fact "
         "list,retire,commit,log,changes,approve,trust,audit,hook,hook status,hook forget,bridge"},
    Task{"Search and check documents", "search,validate", "show,ingest,verify,export,diff"},
    Task{"Look after the ledger", "doctor,backup", "restore,prune,dump,generate"}};

/// A row for each command that `isShown`.
void addRows(Page::Table& table, const std::function<bool(std::string_view name)>& isShown) {
    for (const Operation& command : commands())
        if (isShown(command.name))
            table.rows.push_back({fmt::format("  {}", command.name), command.summary});
}

/// As `Also: a, b, c.`, in lines that fit a terminal.
std::vector<Line> alsoLines(std::string_view names) {
    constexpr std::size_t width = 80;
    std::vector<std::string> lines{"  Also:"};
    for (const std::string_view name : split(names, ",")) {
        if (lines.back().size() + name.size() + 2 > width)
            lines.emplace_back("       ");
        lines.back().append(" ").append(name) += ',';
    }
    lines.back().pop_back();
    return {lines.begin(), lines.end()};
}

} // namespace

std::string usageOf(const Operation& command) {
    std::string text = fmt::format("stillgreen {}", command.name);
    for (const Parameter& option : command.parameters) {
        const std::string name = fmt::format("{}{}", option.name, option.repeats() ? "..." : "");
        if (option.isPositional())
            text += option.isRequired() ? ' ' + name : " [" + name + ']';
    }
    return text + (command.program ? " [OPTIONS] -- COMMAND..." : " [OPTIONS]");
}

Page overviewHelp(std::string_view group) {
    Page page;
    page.paragraph({purpose, "Usage: stillgreen COMMAND [OPTIONS]"});
    if (group.empty()) {
        for (const Task& task : tasks) {
            Page::Table table;
            for (const std::string_view chief : split(task.chief, ","))
                addRows(table, [&](std::string_view name) { return name == chief; });
            page.heading(std::string(task.title)).table(std::move(table)).paragraph(alsoLines(task.others));
        }
    } else {
        Page::Table table;
        addRows(table, [&](std::string_view name) { return name.starts_with(group); });
        page.heading("Commands").table(std::move(table));
    }
    page.heading("Options for every command")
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
