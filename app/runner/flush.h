#pragma once

#include "app/operation/operation.h"
#include "app/runner/destination.h"

namespace stillgreen {

/// `parameters`, and the flags that name a server to report to.
[[nodiscard]] Parameters withDestinationFlags(const Accessor<DestinationFlags>& flags, Parameters parameters);

/// `flags`, with the global options that bear on the destination.
[[nodiscard]] DestinationFlags withOptions(DestinationFlags flags, const Options& options);

[[nodiscard]] Operation flushOperation();

} // namespace stillgreen
