#pragma once

#include "app/cli/command.h"
#include "app/decisions/checking.h"

namespace stillgreen::cli {

inline constexpr Option references{
    "REF", "",
    "fact:ID, observation:ID, record:ID, lane:ID or decision:LABEL; or a bare name, or the start of an id.",
    Option::Count::AtLeastOne};
inline constexpr Option offlineSwitch{"--offline", "",
                                      "Probe no source. Observations are then unverifiable."};

/// `others`, and the options that bound a check.
[[nodiscard]] std::vector<Option> withCheckOptions(std::vector<Option> others);

[[nodiscard]] Result<CheckOptions> checkOptionsFrom(const Call& call);

[[nodiscard]] int exitStatusOf(Freshness state);

} // namespace stillgreen::cli
