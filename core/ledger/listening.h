#pragma once

#include "core/ledger/leases.h"

/// How the ledger knows when a server could store pings. Each server renews a lease of its own every second,
/// which proves that it runs and can write. A span that no such lease covers is an outage. The next server to
/// write records it as an event; until then, readers work it out from the leases.
namespace stillgreen {

/// The servers' leases, in the order in which they were taken.
[[nodiscard]] std::vector<LeaseRow> listenersIn(const LeaseTable& leases);

/// The outages that are not events yet, in order. One that still goes on ends at `never`.
[[nodiscard]] std::vector<Outage> unrecordedOutages(const LeaseTable& leases);

/// When a server was last known to be listening, or `distantPast`.
[[nodiscard]] Instant lastListeningIn(const LeaseTable& leases);

/// Copies the servers' leases into a copy of a ledger, marked as released, since no server listens there.
void copyListening(Store& from, Store& to);

/// A server's proof that it is listening, from its construction until `end`. Any thread may use it.
class Listening {
public:
    explicit Listening(Ledger ledger);
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening() { end(); }

    /// Records that the server has stopped listening. Only the thread that owns this object may call it.
    void end();

    /// Whether a ping would be stored now, as far as the last writes show.
    bool canStore() const;
    /// Records whether a ping was stored. A ping that could not be stored begins an outage.
    void notePing(bool wasStored);

private:
    void renew();
    void keepRenewing(const std::stop_token& stop);

    const Ledger ledger_;
    const std::string holder_ = newHolder();
    std::string lease_; ///< The current lease's name. Each unbroken span of listening has its own lease.
    bool hasWritten_ = false;

    mutable std::mutex mutex_;
    bool isBroken_ = false; ///< A write has failed since the last renewal.
    Deadline provenUntil_;
    Deadline refusingUntil_;
    std::jthread renewer_;
};

} // namespace stillgreen
