#pragma once

#include "evals/bench/histories.h"
#include "evals/harness/served.h"
#include "evals/harness/slow_link.h"

namespace stillgreen::bench {

/// A real `serve` with a day of 10,000 hourly lanes, behind a link whose round trip takes 50 ms.
struct DistantServer {
    static constexpr const char* token = "a-token-that-is-only-for-the-benchmark";

    harness::Home home;
    Ledger ledger{home.path("served.db")};
    harness::Served served{prepared()};
    harness::SlowLink link{served.port(), std::chrono::milliseconds(50)};

private:
    const harness::Home& prepared() {
        fillLedger(ledger, fleetSize, 24);
        home.environment = {
            {"STILLGREEN_DB", ledger.location()}, {"STILLGREEN_PING_KEY", "key"}, {"ANA", token}};
        home.configure("tokens: {ana: {token: {env: ANA}, role: operator}}");
        return home;
    }
};

} // namespace stillgreen::bench
