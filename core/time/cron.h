#pragma once

#include "core/time/pattern.h"

namespace stillgreen {

/// The scheduler whose cron syntax, day rule and handling of clock changes apply to an expression.
enum class CronDialect { Debian, Kubernetes, GitLab, Airflow, PgCron, Prefect, Temporal };

constexpr auto namesOf(CronDialect /*tag*/) {
    return nameList("debian", "kubernetes", "gitlab", "airflow", "pg_cron", "prefect", "temporal");
}

/// Reads the fields of an expression, or a macro such as `@daily`. Refuses what it cannot follow
/// exactly, such as a random value. In every dialect, a leading `CRON_TZ=ZONE` takes the place of `zone`.
[[nodiscard]] Result<Pattern> parseCron(std::string_view expression, CronDialect dialect, const Zone& zone);

} // namespace stillgreen
