#pragma once

#include "core/ledger/ledger.h"

#include <condition_variable>
#include <mutex>
#include <thread>

/// A lease is the right to do what only one process of a ledger may do at a time. It is a row in the ledger
/// that its holder keeps renewing, so it needs no connection of its own and works through a pooler.
namespace stillgreen {

/// A lease that has not been renewed for this long may be taken by another process.
inline constexpr Duration leaseTerm = std::chrono::seconds(10);

/// The prefix of standby leases. Each belongs to one process, and only announces that the process is ready to
/// take over another lease.
inline constexpr std::string_view standbyPrefix = "standby/";

/// A name for a holder in this process, by which others on this machine can tell that the process has ended.
[[nodiscard]] std::string newHolder();

/// Whether the lease has been renewed within `term`, and its holder has neither given it up nor is known to
/// have died. `now` is by the ledger's clock.
[[nodiscard]] bool isLive(const LeaseRow& lease, Instant now, Duration term = leaseTerm);

/// The names of the leases that some process holds, this one included.
[[nodiscard]] Result<std::set<std::string>> heldLeases(const Ledger& ledger);

/// The leases of one holder. A thread of its own renews them, and its destructor gives them up. It is for one
/// thread at a time.
class Leases {
public:
    explicit Leases(Ledger ledger) : ledger_(std::move(ledger)) {}
    Leases(const Leases&) = delete;
    Leases& operator=(const Leases&) = delete;
    ~Leases();

    /// Takes the leases in `names` that are free, and releases any held lease that is not in `names`. Returns
    /// whether it took a new one.
    [[nodiscard]] Result<bool> seek(const std::set<std::string>& names);

    /// Whether this holder has the lease. It turns false as soon as another process could have taken it.
    bool holds(const std::string& name) const;

    /// The ledger, for writes that must fail if the lease has passed to another process meanwhile.
    [[nodiscard]] Ledger under(const std::string& name) const;

private:
    enum class Taking { OnlyOurs, AlsoFree };

    /// Renews this holder's leases that are in `wanted`, and releases its others. With `AlsoFree`, it also
    /// takes the free ones in `wanted`.
    Result<void> write(const std::set<std::string>& wanted, Taking taking);
    void keepRenewing(const std::stop_token& stop);
    std::set<std::string> held() const;

    const Ledger ledger_;
    const std::string holder_ = newHolder();
    std::mutex writing_;
    mutable std::mutex mutex_;
    std::set<std::string> held_;
    Deadline heldUntil_;
    std::jthread renewer_;
};

/// Takes the lease `name`. Returns null if another process holds it.
[[nodiscard]] Result<std::unique_ptr<Leases>> tryLease(const Ledger& ledger, const std::string& name);

} // namespace stillgreen
