#pragma once

#include "app/operation/operation.h"

/// The table of lane settings as parameters, each of which adds its setting to a patch.
namespace stillgreen {

enum class SettingFlags {
    All,
    Recurrence, ///< Only those that give a recurring schedule.
};

/// `others`, with the settings' parameters after the positional ones.
[[nodiscard]] Parameters withSettingFlags(const Accessor<SettingsPatch>& patch, Parameters others,
                                          SettingFlags which);

/// Refuses a schedule or a window that cannot be parsed, and names its flag.
[[nodiscard]] Result<LaneSettings> parsedSettings(const WrittenSettings& written);

struct WholeSettings {
    LaneSettings settings;
    std::vector<std::string> notes;
};

/// What the patch does not give has its default, and the zone is then `options.localZone`.
[[nodiscard]] Result<WholeSettings> wholeSettingsOf(const SettingsPatch& patch, const Options& options);

} // namespace stillgreen
