#pragma once

#include "core/time/instant.h"

namespace stillgreen {

/// Reads `250ms`, `90s`, `10m`, `1h30m`, `7d` or `2w`, up to a century. A bare number is refused, except 0.
[[nodiscard]] Result<Duration> parseDuration(std::string_view text);

/// The shortest text that `parseDuration` reads back.
[[nodiscard]] std::string formatDuration(Duration duration);

} // namespace stillgreen
