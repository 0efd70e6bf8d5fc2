#pragma once

#include "app/operation/operation.h"

/// The records feature: the operations that search records and Markdown pages, show one, check their
/// freshness and store them.
namespace stillgreen {

[[nodiscard]] Operations recordOperations();

} // namespace stillgreen
