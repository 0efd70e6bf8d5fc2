#pragma once

#include "app/present/report.h"
#include "app/sources/polling.h"

namespace stillgreen::sources {

/// Polls the sources concurrently, each as soon as no other process is polling it.
[[nodiscard]] Result<std::vector<Polled>> pollEach(const Ledger& ledger, std::span<const Source> sources);

[[nodiscard]] Report report(const std::vector<Polled>& polls);

} // namespace stillgreen::sources
