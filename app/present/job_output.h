#pragma once

#include "core/base/terminal_text.h"

namespace stillgreen {

/// The pieces of `parseTerminalText(output)`, with the remaining control codes spelled out.
[[nodiscard]] std::vector<StyledText> styledTextOf(std::string_view output);

/// The text of `styledTextOf(output)`, without its styles.
[[nodiscard]] std::string plainTextOf(std::string_view output);

struct DiffLine {
    enum class Kind { Same, Removed, Added };

    Kind kind = Kind::Same;
    std::string text;
};

/// A line-by-line diff of two runs' outputs, ignoring their styles and their timestamps. A line that
/// both have is given as it is in `after`.
[[nodiscard]] std::vector<DiffLine> diffOfOutputs(std::string_view before, std::string_view after);

} // namespace stillgreen
