#pragma once

#include "app/cli/command.h"

/// The options that give a schedule, which `lane add` and `schedule` share.
namespace stillgreen::cli {

[[nodiscard]] std::vector<Option> withTimingOptions(std::vector<Option> others);

/// With no `--tz`, it takes this machine's zone and says so.
[[nodiscard]] Result<Schedule> scheduleFrom(const Call& call);

} // namespace stillgreen::cli
