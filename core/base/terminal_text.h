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
/// only its last version. Other control codes remain, so the pieces are not yet safe to print.
[[nodiscard]] std::vector<StyledText> parseTerminalText(std::string_view output);

/// The text of `parseTerminalText(output)`, without its styles.
[[nodiscard]] std::string withoutEscapes(std::string_view output);

} // namespace stillgreen
