#pragma once

#include "core/json/reader.h"
#include "core/json/writer.h"

namespace stillgreen::json {

/// The value on one line with its keys sorted, so that equal values give equal text.
[[nodiscard]] std::string canonical(const Value& value);
[[nodiscard]] std::string canonical(const Json& value);

/// The canonical text of what a JSON pointer names; empty if that is not there. The pointer may go on into a
/// string that holds JSON. Long numbers are quoted, as by `withLongNumbersQuoted`.
[[nodiscard]] std::optional<std::string> canonicalAt(std::string_view text, std::string_view pointer);

/// `text` with each number that is larger or has more digits than a parser keeps turned into a string, so
/// that it can be read, and a change in its last digit shows.
[[nodiscard]] std::string withLongNumbersQuoted(std::string_view text);

/// Whether `text` is a JSON pointer to something below the root.
[[nodiscard]] bool isPointer(const std::string& text);

} // namespace stillgreen::json
