#pragma once

#include "app/present/report.h"
#include "core/base/progress.h"

/// The process's own streams. Results go to standard output, and everything else to standard error.
namespace stillgreen::cli {

enum class Stream { Out = 1, Error = 2 };

enum class Format { Text, Markdown, Json, Csv, Dot };

constexpr auto namesOf(Format /*tag*/) {
    return nameList("text", "markdown", "json", "csv", "dot");
}

/// Only on a terminal, and not under `NO_COLOR`.
[[nodiscard]] bool wantsColour(Stream stream);

/// Writes to standard output. A result that cannot be written is a problem, not a success.
[[nodiscard]] Result<void> write(std::string_view text);

[[nodiscard]] Result<void> write(const Report& report, Format format);

/// The report as JSON on one line, with its newline.
[[nodiscard]] std::string jsonLine(const Report& report);

/// A line on standard error.
void remark(std::string_view text);
void remark(const Page& page);
void remarkAll(const std::vector<std::string>& lines);

/// Draws a bar on standard error if that is a terminal, and clears it when destroyed.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Valid while this exists.
    Progress progress();

private:
    std::string drawn_;
};

/// On standard error, and if `json` is set, as the one document on standard output too.
void showProblem(const Problem& problem, bool json);

} // namespace stillgreen::cli
