#pragma once

#include "core/time/pattern.h"

namespace stillgreen {

/// systemd's `OnCalendar`: `[weekdays] [[year-]month-day] [hour:minute[:second]] [zone]`, or a word
/// such as `daily`. A zone in the expression overrides `zone`.
[[nodiscard]] Result<Pattern> parseOnCalendar(std::string_view expression, const Zone& zone);

} // namespace stillgreen
