#pragma once

#include "app/present/report.h"
#include "snapshots/importers/imported_file.h"

#include <string>
#include <vector>

namespace stillgreen {

/// How a file was read: `runs.csv: read as a table of runs, with 3 lanes and 40 runs.`
[[nodiscard]] std::string readingInWords(const Reading& reading);

/// The reading's notes, followed by a line for each row that was skipped.
[[nodiscard]] std::vector<std::string> remarksOn(const Reading& reading);

/// Whether the reading is worth showing. It is not if the file held Stillgreen's own events and gave no notes
/// and no skipped rows.
[[nodiscard]] bool isWorthTelling(const Reading& reading);

void addReading(Page& page, const Reading& reading);
[[nodiscard]] Json toJson(const Reading& reading);

} // namespace stillgreen
