#include "core/time/cron.h"

#include "core/base/text.h"
#include "core/time/cron_dialects.h"

namespace stillgreen {
namespace {

/// In the order of CronDialect.
constexpr std::array cronReaders{cron::readDebian, cron::readKubernetes, cron::readGitLab,  cron::readAirflow,
                                 cron::readPgCron, cron::readPrefect,    cron::readTemporal};
static_assert(cronReaders.size() == allNames<CronDialect>.size());

bool startsWithZone(std::string_view expression, CronDialect dialect) {
    return expression.starts_with("CRON_TZ=") ||
           (dialect == CronDialect::Kubernetes && expression.starts_with("TZ="));
}

} // namespace

Result<Pattern> parseCron(std::string_view expression, CronDialect dialect, const Zone& zone) {
    Zone chosen = zone;
    if (startsWithZone(expression, dialect)) {
        const std::string_view setting = expression.substr(0, expression.find(' '));
        chosen = TRY(Zone::named(setting.substr(setting.find('=') + 1)));
        expression.remove_prefix(setting.size());
    }
    return catching(
        [&] { return cronReaders.at(static_cast<std::size_t>(dialect))(trimmed(expression), chosen); });
}

} // namespace stillgreen
