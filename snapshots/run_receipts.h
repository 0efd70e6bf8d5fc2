#pragma once

#include "core/evidence/record.h"
#include "core/reconcile/fleet.h"

namespace stillgreen {

/// A record for each finished run, so that runs can be searched and shown like any other evidence. Each is
/// valid for as long as it decided its lane's state: until the next result, or until the lane's state would
/// have changed without one. Its text is what a terminal would show. Each note on an incident gets a record
/// too.
[[nodiscard]] std::vector<Record> runReceipts(const Fleet& fleet);

} // namespace stillgreen
