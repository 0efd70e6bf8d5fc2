#include "app/present/job_output.h"

#include "app/present/page.h"
#include "core/base/text.h"
#include "core/base/transformed.h"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

namespace stillgreen {
namespace {

std::vector<std::string> plainLinesOf(std::string_view output) {
    const std::string plain = plainTextOf(output);
    std::vector<std::string_view> lines = split(plain, "\n");
    if (lines.back().empty())
        lines.pop_back();
    return {lines.begin(), lines.end()};
}

/// Replaces each date and each time of day with one fixed mark.
std::string withoutTimestamps(std::string line) {
    constexpr std::string_view month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
    constexpr std::string_view weekday = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?";
    constexpr std::string_view time =
        R"(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z| ?[+-]\d\d:?\d\d)?)";
    static const std::string date = fmt::format(
        R"((?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{{4}}|{0} +\d\d?(?:, \d{{4}})?|\d\d?[ /-]{0}[ /-]\d{{4}}))",
        month);
    // The last three are the compact form of ISO 8601, Kubernetes' klog, and Unix time at the start of a
    // line.
    static const RE2 stamp(fmt::format(
        R"(\b{0}{1}(?:[T _:]{2}|\b)|\b{2}\b|\b\d{{8}}T\d{{4,6}}Z?|\d{{4}} {2}\b|^\[?1\d{{9}}(?:\d{{3}}|\.\d+)?\b)",
        weekday, date, time));
    RE2::GlobalReplace(&line, stamp, "\x01");
    return line;
}

} // namespace

std::vector<StyledText> styledTextOf(std::string_view output) {
    std::vector<StyledText> pieces = parseTerminalText(output);
    for (StyledText& piece : pieces) {
        // `printableLines` ends its result with exactly one newline, so the piece's own are put back.
        const std::size_t lineEnds = piece.text.size() - (piece.text.find_last_not_of('\n') + 1);
        piece.text = printableLines(piece.text);
        piece.text.replace(piece.text.size() - 1, 1, lineEnds, '\n');
    }
    return pieces;
}

std::string plainTextOf(std::string_view output) {
    std::string plain;
    for (const StyledText& piece : styledTextOf(output))
        plain += piece.text;
    return plain;
}

std::vector<DiffLine> diffOfOutputs(std::string_view before, std::string_view after) {
    const std::vector<std::string> earlier = plainLinesOf(before);
    const std::vector<std::string> later = plainLinesOf(after);
    dtl::Diff<std::string> diff(transformed(earlier, withoutTimestamps),
                                transformed(later, withoutTimestamps));
    diff.compose();
    std::vector<DiffLine> lines;
    auto nextEarlier = earlier.begin();
    auto nextLater = later.begin();
    for (const auto& [text, edit] : diff.getSes().getSequence()) {
        if (edit.type == dtl::SES_DELETE) {
            lines.push_back({DiffLine::Kind::Removed, *nextEarlier++});
        } else if (edit.type == dtl::SES_ADD) {
            lines.push_back({DiffLine::Kind::Added, *nextLater++});
        } else {
            lines.push_back({DiffLine::Kind::Same, *nextLater++});
            ++nextEarlier;
        }
    }
    return lines;
}

} // namespace stillgreen
