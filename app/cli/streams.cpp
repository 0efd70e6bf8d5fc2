#include "app/cli/streams.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

namespace stillgreen::cli {
namespace {

void writeError(std::vector<Line> lines) {
    remark(Page().paragraph(std::move(lines)));
}

} // namespace

bool wantsColour(Stream stream) {
    return ::isatty(static_cast<int>(stream)) == 1 && environmentValue("NO_COLOR").empty() &&
           environmentValue("TERM") != "dumb";
}

Result<void> write(std::string_view text) {
    if (!writeAll(STDOUT_FILENO, text))
        return fail(systemProblem("write", "standard output"));
    return {};
}

Result<void> write(const Report& report, Format format) {
    switch (format) {
    case Format::Json: return write(json::pretty(report.json()));
    case Format::Csv: return write(report.csv());
    case Format::Dot: return write(report.dot());
    case Format::Markdown: return write(toMarkdown(report.page()));
    default: return write(toTerminal(report.page(), wantsColour(Stream::Out)));
    }
}

std::string jsonLine(const Report& report) {
    return json::compact(report.json()) + '\n';
}

void remark(std::string_view text) {
    writeError({Line("stillgreen: ", Tone::Muted).add(text)});
}

void remark(const Page& page) {
    // There is nowhere left to report a failure to write here.
    std::ignore = writeAll(STDERR_FILENO, toTerminal(page, wantsColour(Stream::Error)));
}

void remarkAll(const std::vector<std::string>& lines) {
    for (const std::string& line : lines)
        remark(line);
}

ProgressBar::~ProgressBar() {
    if (!drawn_.empty())
        std::ignore = writeAll(STDERR_FILENO, '\r' + std::string(drawn_.size(), ' ') + '\r');
}

Progress ProgressBar::progress() {
    if (::isatty(STDERR_FILENO) != 1)
        return {};
    return {[this](std::string_view stage, double done) {
        constexpr int width = 30;
        std::string bar =
            fmt::format("\r{:8} [{:{}}] {:3.0f}%", stage,
                        std::string(static_cast<std::size_t>(done * width), '#'), width, done * 100);
        if (bar != drawn_)
            std::ignore = writeAll(STDERR_FILENO, drawn_ = std::move(bar));
    }};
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
    writeError(std::move(lines));
    if (json)
        std::ignore = write(json::pretty({{"error", toJson(problem)}}));
}

} // namespace stillgreen::cli
