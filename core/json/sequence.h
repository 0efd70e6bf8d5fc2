#pragma once

#include "core/base/text_stream.h"
#include "core/json/reader.h"

#include <functional>
#include <string_view>

namespace stillgreen::json {

/// The JSON text with which `text` begins, which may not be valid. All of `text` if it never ends.
[[nodiscard]] std::string_view firstTextOf(std::string_view text);

/// Visits JSON texts that follow one another, as in JSON Lines or pages of an answer, whether or
/// not each keeps to a line. It holds only a few lines at a time. `unreadable` hears of a text that
/// is not JSON; if it returns, the walk goes on at the next line that opens one. Throws a Refusal.
void forEachText(TextStream& stream, const Zone* assumed, const std::function<void(const Value&)>& visit,
                 const std::function<void(Problem)>& unreadable);

} // namespace stillgreen::json
