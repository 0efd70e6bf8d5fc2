#pragma once

#include "core/base/result.h"

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace stillgreen {

/// Turns a file's bytes into UTF-8 with `\n` line ends. Reads UTF-8 and UTF-16, with or without a
/// byte order mark. Anything else is refused with its line, because a guess could change a name.
[[nodiscard]] Result<std::string> decodeText(std::string bytes);

/// Does the same a few lines at a time, and also reads Windows-1252, in which spreadsheets save.
class TextDecoder {
public:
    /// Tells the encoding from a file's first bytes.
    explicit TextDecoder(std::string_view opening = {});

    /// How many of `bytes` make whole lines.
    std::size_t wholeLinesIn(std::string_view bytes) const;

    /// The next whole lines of the file, or all that is left of it.
    [[nodiscard]] Result<std::string> decode(std::string bytes);

    /// As much of `bytes` as can be made out, to tell a format by.
    std::string preview(std::string_view bytes) const;

    /// Whether any of it had to be read as Windows-1252.
    bool isLegacy() const { return legacy_; }

private:
    std::optional<std::endian> utf16_;
    bool legacy_ = false;
    bool unicode_ = false; ///< It has shown itself to be Unicode, so a stray byte is damage.
};

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// `bytes` with U+FFFD for whatever is not UTF-8. For text that must be kept whatever it holds,
/// such as a job's output.
[[nodiscard]] std::string repairUtf8(std::string_view bytes);

[[nodiscard]] bool isUtf8(std::string_view bytes);

/// How many cells of a terminal `text` takes.
[[nodiscard]] std::size_t displayWidth(std::string_view text);

/// The line and column, counted in characters from 1, of the byte at `offset`.
[[nodiscard]] Location locate(std::string_view text, std::size_t offset);

/// Removes the first character of `text`, which must not be empty, and returns it. A byte that is
/// not UTF-8 comes back as U+FFFD.
char32_t takeCharacter(std::string_view& text);

void appendCharacter(std::string& text, char32_t character);

} // namespace stillgreen
