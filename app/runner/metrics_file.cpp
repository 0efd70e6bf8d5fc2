#include "app/runner/metrics_file.h"

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include <unistd.h>

namespace stillgreen {

MetricsFile::MetricsFile() {
    std::error_code error;
    path_ = std::filesystem::temp_directory_path(error) / "stillgreen-metrics-XXXXXX";
    if (error || !Descriptor(::mkstemp(path_.data())))
        path_.clear();
    ::setenv("STILLGREEN_METRICS", path_.empty() ? "/dev/null" : path_.c_str(), 1);
}

MetricsFile::~MetricsFile() {
    if (!path_.empty())
        ::unlink(path_.c_str());
}

Metrics MetricsFile::read(const std::function<void(std::string_view)>& warn) const {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path_, error);
    if (error || bytes == 0)
        return {};
    Result<Input> input = fail(ProblemCode::Limit, "it is over 1 MiB");
    if (bytes <= limits::mebibyte)
        input = readInput(path_);
    if (!input) {
        warn("warning: $STILLGREEN_METRICS cannot be read: " + input.error().message);
        return {};
    }
    Metrics metrics;
    std::vector<Problem> problems;
    for (const std::string_view line : split(input->text, "\n")) {
        if (trimmed(line).empty())
            continue;
        // A name's last value counts, so an earlier one must not stand in for one that cannot be read.
        metrics.erase(std::string(trimmed(line.substr(0, line.find('=')))));
        if (const Result<void> added = addMetric(metrics, line); !added)
            problems.push_back(added.error());
    }
    if (!problems.empty())
        warn(fmt::format("warning: left out {} of $STILLGREEN_METRICS: {}", counted(problems.size(), "line"),
                         problems.front().message));
    return metrics;
}

} // namespace stillgreen
