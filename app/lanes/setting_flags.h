#pragma once

#include "app/operation/operation.h"

/// The table of lane settings as flags.
namespace stillgreen {

enum class SettingFlags {
    All,
    Recurrence, ///< Only those that give a recurring schedule.
};

/// `others`, with the settings' flags after the positional ones.
[[nodiscard]] std::vector<Parameter> withSettingFlags(std::vector<Parameter> others, SettingFlags which);

/// What is not given has its default. With no `--tz`, a command takes this machine's zone and says so.
[[nodiscard]] Result<LaneSettings> settingsFrom(const Call& call);

/// Only what is given, and the zone only with `--tz`.
[[nodiscard]] Result<SettingsPatch> patchFrom(const Call& call);

} // namespace stillgreen
