#pragma once

#include "app/operation/operation.h"
#include "app/runner/destination.h"

namespace stillgreen {

/// `parameters`, and the flags that name a server to report to.
[[nodiscard]] Parameters withDestinationFlags(const Accessor<DestinationFlags>& flags, Parameters parameters);

[[nodiscard]] Operation flushOperation();

} // namespace stillgreen
