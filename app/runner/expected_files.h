#pragma once

#include "core/events/events.h"

namespace stillgreen {

/// Checks the files that a job has to write. Construct it before the job starts.
class ExpectedFiles {
public:
    /// `goodSizes` are those of the job's last good run, whose files may have had other names. If `minBytes`
    /// is given, it is the only limit on size.
    ExpectedFiles(std::span<const std::string> paths, std::span<const FileSize> goodSizes,
                  std::optional<std::int64_t> minBytes);

    /// Turns a success into `preserved_local`, with a summary, if a file was not written or is too small.
    void judge(Run& run) const;

    /// The sizes with which the next run is compared, after a run with that outcome.
    std::vector<FileSize> goodSizesAfter(Outcome outcome) const;

private:
    struct File {
        std::string path;
        std::string name;  ///< The path as valid UTF-8 with secrets removed, for storing.
        std::string stamp; ///< The file's `stampOf` before the job started.
        /// The file's size after the last good run. If that is unknown or zero, its size before this job.
        std::int64_t goodBytes = 0;
    };

    std::string whyTooSmall(const File& file) const;

    std::vector<File> files_;
    std::optional<std::int64_t> minBytes_;
};

} // namespace stillgreen
