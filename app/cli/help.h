#pragma once

#include "app/cli/commands.h"

namespace stillgreen::cli {

inline constexpr std::string_view purpose =
    "Stillgreen says what the evidence supports, beside what the dashboard says.";
inline constexpr std::string_view exitStatuses =
    "0 fine, 1 attention or stale, 2 bad usage, input or storage, 3 cannot be verified, 75 blocked.";

/// `stillgreen run LANE [OPTIONS] -- COMMAND...`
[[nodiscard]] std::string usageOf(const Operation& command);

/// The commands of one group, or all of them if `group` is empty.
[[nodiscard]] Page overviewHelp(std::string_view group);

[[nodiscard]] Page commandHelp(const Operation& command);

} // namespace stillgreen::cli
