#include "app/present/error_line.h"

#include "app/present/job_output.h"
#include "core/base/text.h"

#include <re2/re2.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// How well a line tells an error, from the least to the most.
enum class ErrorSign { Blank, Text, Failure, Error, SystemError, Keyword };

ErrorSign errorSignIn(std::string_view line, const LaneSettings& settings) {
    static const RE2 systemError(
        "(?i)no space left|disk full|quota exceeded|permission denied|access denied|out of memory|no such "
        "file|command not found|connection (refused|reset)|timed out|read-only file system|segmentation "
        "fault|could not resolve|unreachable");
    static const RE2 error(R"((?i)(error|exception)\b|\b(fatal|panic|critical)\b)");
    static const RE2 failure(R"((?i)\b(fail(ed|ure|s)?|cannot|could not|unable|aborted|killed)\b)");
    static const RE2 harmless(
        R"((?i)\bwarn(ing)?\b|\b(0|no) (error|fail)|(error|failed|failure)s?\s*[=:]\s*0\b)");

    if (trimmed(line).empty())
        return ErrorSign::Blank;
    if (std::ranges::any_of(settings.failureKeywords,
                            [&](const std::string& keyword) { return contains(line, keyword); }))
        return ErrorSign::Keyword;
    const re2::StringPiece text(line.data(), line.size());
    if (RE2::PartialMatch(text, harmless))
        return ErrorSign::Text;
    if (RE2::PartialMatch(text, systemError))
        return ErrorSign::SystemError;
    if (RE2::PartialMatch(text, error))
        return ErrorSign::Error;
    return RE2::PartialMatch(text, failure) ? ErrorSign::Failure : ErrorSign::Text;
}

struct FoundError {
    ErrorSign sign = ErrorSign::Blank;
    std::size_t line = 0;
    std::string text;
};

FoundError bestErrorIn(std::string_view output, const LaneSettings& settings) {
    const std::string plain = plainTextOf(output);
    const std::vector<std::string_view> lines = split(plain, "\n");
    FoundError best;
    for (std::size_t line = lines.size(); line-- > 0;)
        if (const ErrorSign sign = errorSignIn(lines[line], settings); sign > best.sign)
            best = {sign, line, std::string(trimmed(lines[line]))};
    return best;
}

} // namespace

std::optional<std::size_t> errorLineOf(const Run& run, const LaneSettings& settings) {
    const FoundError found = bestErrorIn(run.output, settings);
    return found.sign == ErrorSign::Blank ? std::nullopt : std::optional(found.line);
}

std::string errorInOneLine(const Run& run, const LaneSettings& settings) {
    constexpr std::size_t mostBytes = 200;
    const FoundError inOutput = bestErrorIn(run.output, settings);
    const FoundError inSummary = bestErrorIn(run.summary, settings);
    return shortened(inSummary.sign >= inOutput.sign ? inSummary.text : inOutput.text, mostBytes);
}

} // namespace stillgreen
