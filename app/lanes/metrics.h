#pragma once

#include "app/lanes/status.h"

namespace stillgreen {

/// In Prometheus's text format. docs/servers.md lists the metrics.
[[nodiscard]] std::string metricsOf(const Status& status);

} // namespace stillgreen
