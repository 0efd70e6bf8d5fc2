#pragma once

#include "app/present/status.h"

namespace stillgreen {

/// A graph of the status's lanes, with an arrow from each lane to the lanes that need it. Its text form is
/// DOT.
[[nodiscard]] Report graphReport(const Status& status);

} // namespace stillgreen
