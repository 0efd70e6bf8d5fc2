#pragma once

#include "core/events/lane_settings.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

/// A lane's settings in JSON.
namespace stillgreen {

/// How an object gives a switch or a count.
enum class Spelling {
    Typed,
    Text, ///< As `"true"` or `"3"`, which is how every scalar of a YAML file comes.
};

/// The settings among the keys of `object`, whatever else it has. Throws a Refusal.
[[nodiscard]] LaneSettings readSettings(const json::Value& object);

/// An object of settings and nothing else, in which null withdraws one. Throws a Refusal.
[[nodiscard]] SettingsPatch readPatch(const json::Value& object, Spelling spelling = Spelling::Typed);

/// Adds to the object that `line` has open the settings that differ from their defaults, and the zone.
void writeSettings(const LaneSettings& settings, std::string& line);

/// What `readPatch` reads.
[[nodiscard]] std::string patchText(const SettingsPatch& patch);

/// The settings that `writeSettings` writes, as a patch.
[[nodiscard]] SettingsPatch patchOf(const LaneSettings& settings);

[[nodiscard]] Json toJson(const SettingsPatch& patch);

} // namespace stillgreen
