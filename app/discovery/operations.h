#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations discoveryOperations();

} // namespace stillgreen
