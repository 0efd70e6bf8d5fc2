#pragma once

#include "retrieval/ranking.h"

namespace stillgreen::retrieval {

/// The definition of what `rank` returns: it reads and scores every record.
[[nodiscard]] std::vector<Hit> rankExhaustively(std::span<const Record> records, const Request& request);

} // namespace stillgreen::retrieval
