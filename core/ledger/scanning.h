#pragma once

#include "core/base/progress.h"
#include "core/ledger/store.h"

namespace stillgreen {

/// Visits every event in order, and reports under `stage` how far it has come.
void scanEvents(Store& store, const Progress& progress, std::string_view stage,
                const Store::EventVisitor& visit);

} // namespace stillgreen
