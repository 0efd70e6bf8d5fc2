#pragma once

#include "app/workspace/status.h"

namespace stillgreen {

/// In Prometheus's text format. docs/servers.md lists the metrics.
[[nodiscard]] std::string metricsOf(const Status& status);

} // namespace stillgreen
