#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stillgreen {

/// How a terminal would draw a stretch of a job's output.
struct TextStyle {
    /// One of a terminal's 256 numbered colours, or red, green and blue in `rgb`.
    struct Colour {
        std::optional<std::uint8_t> number;
        std::uint32_t rgb = 0;

        bool operator==(const Colour&) const = default;
    };

    std::optional<Colour> foreground;
    std::optional<Colour> background;
    bool bold = false;
    bool faint = false;
    bool italic = false;
    bool underline = false;

    bool operator==(const TextStyle&) const = default;
};

struct StyledText {
    std::string text;
    TextStyle style;

    bool operator==(const StyledText&) const = default;
};

/// Splits a job's output into styled pieces. ANSI colours and emphasis are applied, and every other escape
/// sequence is dropped, including links and titles. A line that was overwritten after a carriage return keeps
/// only its last version. Other control codes are spelled out.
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
