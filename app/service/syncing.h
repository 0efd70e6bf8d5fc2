#pragma once

#include "app/present/report.h"
#include "app/sources/polling.h"

namespace stillgreen::service {

/// Polls all of them at once, each as soon as no other process is polling it.
[[nodiscard]] Result<std::vector<sources::Polled>> pollEach(const Ledger& ledger,
                                                            std::span<const sources::Source> sources);

[[nodiscard]] Report report(const std::vector<sources::Polled>& polls);

} // namespace stillgreen::service
