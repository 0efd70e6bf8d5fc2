#pragma once

#include "app/discovery/survey.h"
#include "snapshots/importers/imported_file.h"

namespace stillgreen::discovery {

/// Returns the sorted paths of the files in `folder`, without hidden ones. A missing folder counts as empty.
[[nodiscard]] Result<std::vector<std::string>> filesIn(const std::string& folder);

/// The jobs found in the files of cron, anacron and at. None of these schedulers records outcomes.
struct CronPlaces {
    std::vector<Place> places;          ///< The user's own crontab comes first.
    std::vector<ImportedFile> crontabs; ///< The crontabs that have at least one job.
};

/// Searches the paths that the common distributions use for scheduled jobs, each prefixed with `root`.
[[nodiscard]] CronPlaces findCronPlaces(const std::string& root, const ReadOptions& options);

} // namespace stillgreen::discovery
