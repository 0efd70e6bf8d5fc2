#pragma once

#include <atomic>
#include <cstdint>

namespace stillgreen::soak {

/// The milliseconds that are added to the wall clock of a process that has this library, linked or preloaded.
/// Processes whose `$STILLGREEN_SOAK_CLOCK` names one file of eight bytes share it.
[[gnu::visibility("default")]] std::atomic<std::int64_t>& clockOffset();

} // namespace stillgreen::soak
