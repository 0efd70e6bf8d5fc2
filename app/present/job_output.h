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

/// Follows ANSI colours and emphasis, and drops every other escape sequence, links and titles too. Of a line
/// that was drawn over after a carriage return, the last version stays. Other control codes are spelled out.
[[nodiscard]] std::vector<StyledText> styledTextOf(std::string_view output);

/// The same without the styles.
[[nodiscard]] std::string plainTextOf(std::string_view output);

struct DiffLine {
    enum class Kind { Same, Removed, Added };

    Kind kind = Kind::Same;
    std::string text;
};

/// From one run's output to another's, line by line, without their styles.
[[nodiscard]] std::vector<DiffLine> diffOfOutputs(std::string_view before, std::string_view after);

} // namespace stillgreen
