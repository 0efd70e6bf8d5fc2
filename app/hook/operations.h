#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations hookOperations();

/// These are among `hookOperations`.
[[nodiscard]] Operation hookInstallOperation();
[[nodiscard]] Operation hookStatusOperation();
[[nodiscard]] Operation hookForgetOperation();

} // namespace stillgreen
