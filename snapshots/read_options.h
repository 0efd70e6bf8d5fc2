#pragma once

#include "core/base/progress.h"
#include "core/time/written_time.h"
#include "core/time/zone.h"

#include <functional>
#include <map>
#include <optional>
#include <string>

namespace stillgreen {

/// What stands before the fraction of a number in a table.
enum class DecimalMark { Point, Comma };

constexpr auto namesOf(DecimalMark /*tag*/) {
    return nameList("point", "comma");
}

struct ReadOptions {
    std::optional<Zone> zone; ///< For times and schedules that name none.
    Instant now;              ///< Dates what is undated, and bounds what may claim to have happened.
    Progress progress;
    std::string encoding; ///< Of every file that has no byte order mark. Empty for UTF-8.

    bool usesClock = false; ///< A file is judged now, and not at the instant that it asks about.

    bool readsPages =
        true; ///< Markdown that is not written as a record is a page, and not skipped or refused.

    // The rest is for other systems' files.
    std::string format;                ///< An importer's name; else it is told from the content.
    std::optional<Instant> capturedAt; ///< Else when the file was last written, or now.
    std::optional<Instant> judgedAt;   ///< Dates a file of schedules alone, in place of `now`.
    std::optional<Duration> validFor;  ///< Of a dashboard, and of a page that states no validity.
    std::optional<DateOrder> dateOrder;
    std::optional<DecimalMark> decimalMark;
    std::map<std::string, std::string> columns; ///< The heading that a table has for each role.
    std::string lane;                           ///< Of a table that has no column for it.
    std::string dashboardName;                  ///< Of a dashboard whose file does not name it.
    std::string prefix;                         ///< For the id of each lane.
    std::string ledger; ///< Where a line to paste reports: a ledger, `--server` and its flags, or empty.
    std::string link;   ///< For a run that has none of its own. By default, its file.
    bool all = false;   ///< Work that is not scheduled makes lanes too.
    bool skipBad = false;
    /// Whether the ledger that is imported into has, or once had, a lane of that id. It may throw a Refusal.
    std::function<bool(const std::string& id)> hasLane = [](const std::string&) { return false; };

    const Zone* assumedZone() const { return zone ? &*zone : nullptr; }
};

} // namespace stillgreen
