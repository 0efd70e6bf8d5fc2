#pragma once

#include "app/present/report.h"
#include "snapshots/importers/imported_file.h"

#include <string>
#include <vector>

namespace stillgreen {

/// `runs.csv: read as a table of runs, with 3 lanes and 40 runs.`
[[nodiscard]] std::string readingInWords(const Reading& reading);

/// Its notes, then each row that was skipped.
[[nodiscard]] std::vector<std::string> remarksOn(const Reading& reading);

/// Whether there is more to say than that Stillgreen's own events were read.
[[nodiscard]] bool isWorthTelling(const Reading& reading);

void addReading(Page& page, const Reading& reading);
[[nodiscard]] Json toJson(const Reading& reading);

} // namespace stillgreen
