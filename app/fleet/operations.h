#pragma once

#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations fleetOperations();

} // namespace stillgreen
