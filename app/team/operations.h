#pragma once

#include "app/operation/operation.h"

/// The team feature: the operations that give people tokens on a server, and save them on their own machines.
namespace stillgreen {

[[nodiscard]] Operations tokenOperations();
[[nodiscard]] Operations loginOperations();

} // namespace stillgreen
