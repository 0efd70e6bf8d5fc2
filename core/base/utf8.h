#pragma once

#include "core/base/result.h"

#include <string>
#include <string_view>

namespace stillgreen {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// `bytes` with U+FFFD for whatever is not UTF-8. For text that must be kept whatever it holds,
/// such as a job's output.
[[nodiscard]] std::string repairUtf8(std::string_view bytes);

[[nodiscard]] bool isUtf8(std::string_view bytes);

/// The length of the character that begins `text`; 0 if it is empty or does not begin with UTF-8.
[[nodiscard]] std::size_t characterLength(std::string_view text);

/// How many cells of a terminal `text` takes.
[[nodiscard]] std::size_t displayWidth(std::string_view text);

/// The line and column, counted in characters from 1, of the byte at `offset`.
[[nodiscard]] Location locate(std::string_view text, std::size_t offset);

/// Removes the first character of `text`, which must not be empty, and returns it. A byte that is
/// not UTF-8 comes back as U+FFFD.
char32_t takeCharacter(std::string_view& text);

void appendCharacter(std::string& text, char32_t character);

} // namespace stillgreen
