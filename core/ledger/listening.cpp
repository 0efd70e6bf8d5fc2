#include "core/ledger/listening.h"

#include "core/base/secrets.h"

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::string_view listeningPrefix = "listening/";
constexpr Duration provedEvery = std::chrono::seconds(1);
/// A server that has not written for this long is taken not to have been listening since.
constexpr Duration longestSilence = std::chrono::seconds(3);
/// How long a renewal waits for the ledger. A ping waits equally long, so that the two fail together.
constexpr Duration proofTimeout = std::chrono::seconds(4);

/// Turns a time by the ledger's clock into one by this machine's. A small difference may be only the time
/// that an answer took, and a larger one is rounded so that it stays the same from one read to the next.
Instant byOwnClock(Instant instant, const LeaseTable& leases) {
    if (std::chrono::abs(leases.skew) < longestSilence)
        return instant;
    return instant + std::chrono::round<std::chrono::seconds>(leases.skew);
}

/// Stores the outages that have ended, and removes the leases that cannot affect a later outage. Call it only
/// while a server is listening.
void recordOutages(Store& store) {
    const LeaseTable leases = store.leases();
    std::vector<Event> outages;
    for (const Outage& outage : unrecordedOutages(leases))
        if (outage.until < never)
            outages.emplace_back(outage);
    if (!outages.empty())
        appendEvents(store, std::move(outages));

    const auto isListening = [&](const LeaseRow& lease) { return isLive(lease, leases.now, longestSilence); };
    const std::vector<LeaseRow> listeners = listenersIn(leases);
    const auto eldest = std::ranges::find_if(listeners, isListening);
    if (eldest == listeners.end())
        return;
    for (const LeaseRow& lease : listeners)
        if (!isListening(lease) && (lease.renewedAt <= eldest->renewedAt || lease.renewedAt > leases.now))
            store.removeLease(lease.name);
}

} // namespace

std::vector<LeaseRow> listenersIn(const LeaseTable& leases) {
    std::vector<LeaseRow> listeners;
    std::ranges::copy_if(leases.rows, std::back_inserter(listeners),
                         [](const LeaseRow& lease) { return lease.name.starts_with(listeningPrefix); });
    std::ranges::sort(listeners, {}, &LeaseRow::takenAt);
    return listeners;
}

std::vector<Outage> unrecordedOutages(const LeaseTable& leases) {
    std::vector<Outage> outages;
    std::optional<Instant> coveredUntil;
    for (const LeaseRow& lease : listenersIn(leases)) {
        if (coveredUntil && lease.takenAt > *coveredUntil)
            outages.push_back({byOwnClock(*coveredUntil, leases), byOwnClock(lease.takenAt, leases)});
        if (isLive(lease, leases.now, longestSilence))
            return outages;
        coveredUntil = std::max(coveredUntil.value_or(distantPast), lease.renewedAt);
    }
    if (coveredUntil)
        outages.push_back({byOwnClock(*coveredUntil, leases), never});
    return outages;
}

Instant lastListeningIn(const LeaseTable& leases) {
    Instant last = distantPast;
    for (const LeaseRow& lease : listenersIn(leases))
        last = std::max(last, byOwnClock(lease.renewedAt, leases));
    return last;
}

void copyListening(Store& from, Store& to) {
    for (LeaseRow& lease : listenersIn(from.leases())) {
        lease.holder.clear();
        to.putLease(lease);
    }
}

Listening::Listening(Ledger ledger) : ledger_(std::move(ledger)) {
    renew();
    renewer_ = std::jthread([this](const std::stop_token& stop) { keepRenewing(stop); });
}

void Listening::end() {
    if (!renewer_.joinable())
        return;
    renewer_ = {};
    const auto giveUp = [&](Store& store) {
        const LeaseTable leases = store.leases();
        for (const LeaseRow& lease : leases.rows)
            if (lease.name == lease_ && isLive(lease, leases.now, longestSilence))
                store.putLease({lease.name, "", lease.takenAt, leases.now});
    };
    // Without this write, the outage begins at the last renewal.
    if (canStore() && ledger_.requireReadable())
        std::ignore = ledger_.transact(Store::Access::Write, giveUp, provedEvery);
}

bool Listening::canStore() const {
    const std::scoped_lock lock(mutex_);
    return !provenUntil_.passed() && refusingUntil_.passed();
}

void Listening::notePing(bool wasStored) {
    // A full disk may have room for a lease and none for a ping. Without further pings nothing would show
    // that it has been mended, so a refusal counts only for a while.
    constexpr Duration refusalCountsFor = std::chrono::seconds(10);
    const std::scoped_lock lock(mutex_);
    isBroken_ = isBroken_ || !wasStored;
    refusingUntil_ = Deadline(wasStored || provenUntil_.passed() ? Duration::zero() : refusalCountsFor);
}

void Listening::renew() {
    std::unique_lock lock(mutex_);
    const bool wasBroken = std::exchange(isBroken_, false);
    lock.unlock();

    std::string name;
    const auto update = [&](Store& store) {
        const LeaseTable leases = store.leases();
        LeaseRow present{std::string(listeningPrefix) + randomHex(8), holder_, leases.now, leases.now};
        for (const LeaseRow& lease : leases.rows) {
            if (lease.holder != holder_)
                continue;
            if (!wasBroken && lease.name == lease_ && isLive(lease, leases.now, longestSilence))
                present = {lease.name, holder_, lease.takenAt, leases.now};
            else
                store.putLease({lease.name, "", lease.takenAt, lease.renewedAt});
        }
        store.putLease(present);
        name = present.name;
        recordOutages(store);
    };
    const Result<void> written = unlessExhausted([&]() -> Result<void> {
        // A write would create a ledger that has been taken away, as it is during a restore by hand.
        if (hasWritten_)
            TRY(ledger_.requireReadable());
        return ledger_.transact(Store::Access::Write, update, proofTimeout);
    });
    hasWritten_ = hasWritten_ || written;
    lease_ = written ? name : "";

    lock.lock();
    provenUntil_ = Deadline(written ? longestSilence : Duration::zero());
    if (!written)
        refusingUntil_ = Deadline();
}

void Listening::keepRenewing(const std::stop_token& stop) {
    std::mutex resting;
    std::condition_variable_any woken;
    std::unique_lock lock(resting);
    while (!woken.wait_for(lock, stop, provedEvery, [&] { return stop.stop_requested(); }))
        renew();
}

} // namespace stillgreen
