#include "app/cli/terminal.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

bool wantsColour(int stream) {
    return ::isatty(stream) == 1 && environmentValue("NO_COLOR").empty() &&
           environmentValue("TERM") != "dumb";
}

Result<void> printInParts(const Report& report) {
    json::PrettyWriter writer([](std::string_view part) { orRefuse(print(part)); });
    return catching([&] { report.writeJson(writer); });
}

void printToError(const Page& page) {
    // There is nowhere left to report a failure to write here.
    std::ignore = writeAll(STDERR_FILENO, toTerminal(page, wantsColour(STDERR_FILENO)));
}

} // namespace

Result<void> print(std::string_view text) {
    if (!writeAll(STDOUT_FILENO, text))
        return fail(systemProblem("write", "standard output"));
    return {};
}

Result<void> print(const Page& page) {
    return print(toTerminal(page, wantsColour(STDOUT_FILENO)));
}

void showProblem(const Problem& problem, bool json) {
    std::vector<Line> lines{
        Line("error", Tone::Bad).add(" [" + std::string(nameOf(problem.code)) + "]: " + describe(problem))};
    if (!problem.help.empty())
        lines.emplace_back("  " + problem.help);
    for (const Problem& detail : problem.details) {
        lines.emplace_back("  " + describe(detail));
        if (!detail.help.empty())
            lines.emplace_back("    " + detail.help, Tone::Muted);
    }
    printToError(Page().paragraph(std::move(lines)));
    if (json)
        std::ignore = print(json::pretty({{"error", toJson(problem)}}));
}

Result<std::unique_ptr<Call>> TerminalCall::from(Values values, std::vector<std::string> program) {
    auto call = std::make_unique<TerminalCall>(std::move(values), std::move(program));
    TRY(call->readGlobalOptions());
    return call;
}

bool TerminalCall::isOnTerminal() const {
    return format() == Format::Text && ::isatty(STDOUT_FILENO) == 1;
}

Result<void> TerminalCall::write(std::string_view text) const {
    return print(text);
}

Result<void> TerminalCall::show(const Report& report) const {
    clearProgress();
    switch (format()) {
    case Format::Json: return report.writeJson ? printInParts(report) : print(json::pretty(report.json()));
    case Format::Csv: return print(report.csv());
    case Format::Dot: return print(report.dot());
    case Format::Mermaid: return print(report.mermaid());
    case Format::Markdown: return print(toMarkdown(report.page()));
    default: return print(report.page());
    }
}

void TerminalCall::remark(const Page& page) const {
    printToError(page);
}

Progress TerminalCall::progress() const {
    if (::isatty(STDERR_FILENO) != 1)
        return {};
    return {[this](std::string_view stage, double done) {
        constexpr int width = 30;
        std::string bar =
            fmt::format("\r{:8} [{:{}}] {:3.0f}%", stage,
                        std::string(static_cast<std::size_t>(done * width), '#'), width, done * 100);
        if (bar != progressBar_)
            std::ignore = writeAll(STDERR_FILENO, progressBar_ = std::move(bar));
    }};
}

void TerminalCall::clearProgress() const {
    if (!progressBar_.empty())
        std::ignore = writeAll(STDERR_FILENO, '\r' + std::string(progressBar_.size(), ' ') + '\r');
    progressBar_.clear();
}

bool TerminalCall::confirm(const Page& page, std::string_view question) const {
    if (::isatty(STDIN_FILENO) != 1)
        return true;
    remark(page);
    remark(fmt::format("{} [y/N]", question));
    std::string answer;
    return std::getline(std::cin, answer) && isOneOf(asciiLower(trimmed(answer)), "y yes");
}

} // namespace stillgreen::cli
