#pragma once

#include <string>

namespace stillgreen::bench {

/// A snapshot file with ten receipts a lane, about 9.5 kB for each lane.
[[nodiscard]] std::string largeSnapshot(int lanes);

} // namespace stillgreen::bench
