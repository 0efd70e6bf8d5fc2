#pragma once

#include "core/reconcile/history.h"

namespace stillgreen {

/// Fills in `falseGreen`, `dashboards` and `comparison` of a history that has its lanes. `others` are the
/// fleet's lanes that were not asked about, which tiles may still be about.
void findFalseSpans(History& history, const Fleet& fleet, std::span<const Lane* const> others);

} // namespace stillgreen
