#pragma once

#include "core/ledger/ledger.h"
#include "evals/harness/places.h"

#include <functional>

/// A large fleet's history, in which one run in 23 fails.
namespace stillgreen::bench {

inline constexpr int fleetSize = 10'000;
/// Just after the last run.
inline constexpr const char* asOfText = "2026-07-28T00:00:30Z";

[[nodiscard]] Instant lastDue();
[[nodiscard]] Declaration declarationOf(int lane, const char* cron, Instant at);
[[nodiscard]] Run runOf(int lane, int age, Instant start);

/// In time order, as a history is written.
void forEachRun(int runsPerLane, const std::function<void(const Run&)>& visit);

/// Each lane needs the one before it, but for the first of each chain.
struct Chains {
    int length = 1;
    /// If not, each run reads what its input made an hour earlier, so the last lane rests on as many hours as
    /// the chain is long.
    bool runInTurn = false;
};

/// As lines of events.
[[nodiscard]] std::string hourlyHistory(int runsPerLane, int lanes = fleetSize, Chains chains = {});

/// Each lane is due hourly, at a minute of its own. This is the last time that its run has had time to end.
[[nodiscard]] Instant lastDueOf(int lane, Instant now);
/// Stores hourly lanes that have run for `hours` up to now.
void fillLedger(const Ledger& ledger, int lanes, int hours);

/// Imports lines of events into a new ledger, and returns its path.
[[nodiscard]] std::string ledgerOf(const harness::Scratch& scratch, const char* name,
                                   const std::string& events);

/// Runs the command on that ledger, as of `asOfText`.
[[nodiscard]] std::function<void()> timed(std::vector<std::string> arguments, const std::string& ledger);

[[nodiscard]] inline std::function<void()> timedStatus(const std::string& ledger) {
    return timed({"status"}, ledger);
}

} // namespace stillgreen::bench
