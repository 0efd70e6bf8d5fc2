#pragma once

#include "core/ledger/engine.h"

namespace stillgreen {

[[nodiscard]] std::shared_ptr<Engine> sqliteEngine(std::string path);

/// An empty ledger that lasts as long as the engine does.
[[nodiscard]] std::shared_ptr<Engine> memoryEngine();

} // namespace stillgreen
