#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations serviceOperations();

} // namespace stillgreen
