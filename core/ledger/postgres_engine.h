#pragma once

#include "core/ledger/engine.h"

namespace stillgreen {

/// Those for one URL are one engine, and share its connections.
[[nodiscard]] std::shared_ptr<Engine> postgresEngine(const std::string& url);

} // namespace stillgreen
