#pragma once

#include "core/events/settings_json.h"

/// How the fields of a check in Healthchecks' API map onto a lane's settings, and back. The import, the
/// management API and `?create=1` all go by it.
namespace stillgreen::sources {

/// The settings of a check that was given no field.
[[nodiscard]] WrittenSettings settingsOfNewCheck();

/// The settings that a check's fields stand for, with its name as the label. The schedule is not parsed, and
/// is empty if the check has neither `schedule` nor `timeout`. Throws a Refusal.
[[nodiscard]] WrittenSettings settingsOfCheck(const json::Value& check);

/// Copies the check's rules for filtering pings. Keywords that apply only to email are left out.
void readPingRules(const json::Value& check, LaneSettings& settings);

/// The fields from which `settingsOfCheck` reads these settings, as far as a check can express them.
[[nodiscard]] Json checkWith(const WrittenSettings& settings);

} // namespace stillgreen::sources
