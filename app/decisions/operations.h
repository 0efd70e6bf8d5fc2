#pragma once

#include "app/decisions/guarding.h"
#include "app/operation/operation.h"

namespace stillgreen {

[[nodiscard]] Operations entryOperations();
[[nodiscard]] Operations checkOperations();

/// `parameters`, and the flags that scope and bound a check.
[[nodiscard]] std::vector<Parameter> withCheckFlags(std::vector<Parameter> parameters);
[[nodiscard]] Result<CheckOptions> checkOptionsFrom(const Call& call);
[[nodiscard]] Result<GuardRequest> guardRequestFrom(const Call& call);

} // namespace stillgreen
