#pragma once

#include <chrono>
#include <string>

/// Long runs that look for what is lost, and for what grows. Each throws if it finds either.
namespace stillgreen::soak {

/// The real ledger, poll, sender and retention in one process, on a clock that leaps an hour at a time.
void simulateFleet(int days);

/// Real servers on SQLite, on PostgreSQL and behind a pooler, under one fault after another. It needs root,
/// to mount a small disk.
void injectFaults(std::chrono::minutes length);

/// What a process holds.
struct Footprint {
    double residentBytes = 0;
    double descriptors = 0; ///< All but those of a SQLite ledger, of which a burst of requests leaves more.
    int sqliteConnections = 0;

    /// `process` is its id, or `self`.
    [[nodiscard]] static Footprint of(const std::string& process);
};

void require(bool holds, const std::string& promise);
/// Prints both, and requires that `late` is at most `mostRatio` times `early`.
void requireFlat(const std::string& what, double early, double late, double mostRatio);

} // namespace stillgreen::soak
