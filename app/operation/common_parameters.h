#pragma once

#include "app/operation/operation.h"
#include "app/workspace/lane_selector.h"

/// The parameters that several features, or several front ends, take.
namespace stillgreen {

[[nodiscard]] Parameter evidenceFiles(Argument files);
[[nodiscard]] Parameter recordSource(Argument path);
[[nodiscard]] Parameter pageValidity();
[[nodiscard]] Parameter scopeOption(Argument scope);
[[nodiscard]] Parameter zoneOption();
[[nodiscard]] Parameter encodingOption();

/// For an endpoint that names its `list`.
[[nodiscard]] Parameter limitKey();
/// Every command has `--as-of`, but only the endpoints that list this have `asOf`.
[[nodiscard]] Parameter asOfKey();

/// Adds the flags that say how files are read. The console takes the same ones.
[[nodiscard]] Parameters withReadingFlags(Parameters parameters);
/// Adds `--lane`, `--tag` and `--owner`.
[[nodiscard]] Parameters withSelectors(const Accessor<LaneSelector>& selector, Parameters parameters);

} // namespace stillgreen
