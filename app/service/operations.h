#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations serviceOperations();
[[nodiscard]] Operations pollingOperations();

} // namespace stillgreen
