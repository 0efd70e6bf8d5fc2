#pragma once

#include "core/time/pattern.h"

namespace stillgreen {

/// The two differ in when a day field counts as restricted, and in a time that the clocks skip.
enum class CronDialect { Debian, Kubernetes };

constexpr auto namesOf(CronDialect /*tag*/) {
    return nameList("debian", "kubernetes");
}

/// Five fields, or a macro such as `@daily`. Beside lists, ranges, steps and names it takes `L`,
/// `5L`, `MON#2` and `4/2`. A leading `CRON_TZ=ZONE` takes the place of `zone`.
[[nodiscard]] Result<Pattern> parseCron(std::string_view expression, CronDialect dialect, const Zone& zone);

} // namespace stillgreen
