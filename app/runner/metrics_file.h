#pragma once

#include "core/events/metrics.h"

#include <functional>

namespace stillgreen {

/// An empty file of the job's own, which it finds in `$STILLGREEN_METRICS`. If none can be made, the
/// variable names /dev/null, so that the job still runs. Make it before any thread is started.
class MetricsFile {
public:
    MetricsFile();
    MetricsFile(const MetricsFile&) = delete;
    MetricsFile& operator=(const MetricsFile&) = delete;
    ~MetricsFile();

    /// Its lines of `name=number`, of which the last for a name stands. `warn` hears of any other.
    [[nodiscard]] Metrics read(const std::function<void(std::string_view)>& warn) const;

private:
    std::string path_; ///< Empty if there is none.
};

} // namespace stillgreen
