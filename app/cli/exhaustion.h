#pragma once

namespace stillgreen::cli {

/// From now on, a limit on memory or on a file's size gives an error where it would have killed the process.
/// Where memory runs out and nothing can catch that, as on another thread, it exits 2 with the cause.
void reportExhaustion(bool inJson);

/// Until then, running out of memory exits 2 with the cause. It may be called before any constructor has run.
void reportExhaustionAtStart();

} // namespace stillgreen::cli
