#pragma once

#include "app/workspace/workspace.h"
#include "core/base/files.h"
#include "core/events/settings_json.h"
#include "core/reconcile/assessment.h"

/// The `lanes` module holds the commands that declare lanes and report on them: status, runs, statistics,
/// comparisons and graphs. This file is the format in which a team keeps its lanes, and applying.h brings a
/// ledger in line with such a file.
namespace stillgreen {

/// The lanes that one team keeps in a file. docs/fleet.md gives the format.
struct LanesFile {
    std::string name;
    /// Each lane's id and settings, in the file's order and with the file's defaults applied.
    std::vector<std::pair<std::string, SettingsPatch>> lanes;
    std::vector<HolidayList> holidays; ///< Each has only its name and its days.
    std::vector<std::string> notes;    ///< What was left out of the calendar files.
};

/// Reads a calendar file by the path that a lanes file gives.
using CalendarReader = std::function<Result<Input>(const std::string& path)>;

/// Decodes a lanes file from `root`, whose scalars are all text. `name` is used if the file states no name.
/// Throws a Refusal.
[[nodiscard]] LanesFile readLanesFile(const json::Value& root, std::string name,
                                      const CalendarReader& readCalendar);

/// A lanes file for the assessment's lanes, such that applying it changes nothing. For a lane that a source
/// or an import declares, it holds only the settings that a person set.
[[nodiscard]] Json lanesFileOf(const Assessment& assessment, std::string name);

/// The JSON Schema of a lanes file, for editors.
[[nodiscard]] Json lanesFileSchema();

/// Whether an import from the lane's scheduler declares it again. Nothing does that for a check from
/// Healthchecks, nor for a lane that a person declared.
[[nodiscard]] inline bool isDeclaredByImports(const Declaration& declared) {
    return !declared.system.empty() && declared.system != healthchecksSystem;
}

/// The lane's newest declaration at or before `instant`, or null.
[[nodiscard]] const Declaration* declarationAt(const Lane& lane, Instant instant);

} // namespace stillgreen
