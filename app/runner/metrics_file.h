#pragma once

#include "core/events/metrics.h"

#include <functional>

namespace stillgreen {

/// A temporary file in which a job may write metrics. The job finds its path in `$STILLGREEN_METRICS`. If
/// none can be made, the variable names /dev/null, so that the job still runs. Make it before any thread is
/// started.
class MetricsFile {
public:
    MetricsFile();
    MetricsFile(const MetricsFile&) = delete;
    MetricsFile& operator=(const MetricsFile&) = delete;
    ~MetricsFile();

    /// Parses the file's `name=number` lines. The last value for a name wins. Other lines go to `warn`.
    [[nodiscard]] Metrics read(const std::function<void(std::string_view)>& warn) const;

private:
    std::string path_; ///< Empty if the file could not be created.
};

} // namespace stillgreen
