#include "core/ledger/leases.h"

#include "core/base/files.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <unistd.h>

namespace stillgreen {
namespace {

constexpr Duration renewedEvery = std::chrono::seconds(2);
constexpr Duration leaseWriteTimeout = std::chrono::seconds(4);

/// Names the set of processes among which a process id means the same: one boot of one kernel, and one
/// container in it. Empty if that cannot be told.
const std::string& processSpace() {
    static const std::string space = []() -> std::string {
        std::error_code error;
        const std::string container = std::filesystem::read_symlink("/proc/self/ns/pid", error);
        const Result<std::string> boot = readBytes("/proc/sys/kernel/random/boot_id");
        return boot && !error ? sha256(*boot + container).substr(0, 16) : "";
    }();
    return space;
}

bool isKnownToHaveDied(std::string_view holder) {
    const std::string prefix = processSpace() + '/';
    if (processSpace().empty() || !holder.starts_with(prefix))
        return false;
    holder.remove_prefix(prefix.size());
    const std::optional<std::int64_t> process = parseInteger(holder.substr(0, holder.find('/')));
    return process > 0 && ::kill(static_cast<pid_t>(*process), 0) != 0 && errno == ESRCH;
}

} // namespace

std::string newHolder() {
    return fmt::format("{}/{}/{}", processSpace(), ::getpid(), randomHex(4));
}

bool isLive(const LeaseRow& lease, Instant now, Duration term) {
    // A renewal lies in the future if the clock has been set back since.
    return !lease.holder.empty() && std::chrono::abs(now - lease.renewedAt) < term &&
           !isKnownToHaveDied(lease.holder);
}

Result<std::set<std::string>> heldLeases(const Ledger& ledger) {
    std::set<std::string> names;
    const auto read = [&](Store& store) {
        const LeaseTable table = store.leases();
        for (const LeaseRow& lease : table.rows)
            if (isLive(lease, table.now))
                names.insert(lease.name);
    };
    TRY(ledger.transact(Store::Access::Read, read, leaseWriteTimeout));
    return names;
}

Leases::~Leases() {
    renewer_ = {};
    // A lease that cannot be given up runs out by itself.
    if (!held().empty())
        std::ignore = write({}, Taking::OnlyOurs);
}

std::set<std::string> Leases::held() const {
    const std::scoped_lock lock(mutex_);
    return held_;
}

bool Leases::holds(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    return held_.contains(name) && !heldUntil_.passed();
}

Result<void> Leases::write(const std::set<std::string>& wanted, Taking taking) {
    // A write would create a ledger that has been taken away, as it is during a restore by hand.
    TRY(ledger_.requireReadable());
    const Deadline until(leaseTerm);
    std::set<std::string> kept;
    const auto update = [&](Store& store) {
        const LeaseTable table = store.leases();
        for (const LeaseRow& lease : table.rows) {
            const bool isAbandoned = lease.name.starts_with(standbyPrefix) && !isLive(lease, table.now);
            if (lease.holder == holder_ ? !wanted.contains(lease.name) : isAbandoned)
                store.removeLease(lease.name);
        }
        for (const std::string& name : wanted) {
            const auto lease = std::ranges::find(table.rows, name, &LeaseRow::name);
            const bool isOurs = lease != table.rows.end() && lease->holder == holder_;
            const bool isFree = lease == table.rows.end() || !isLive(*lease, table.now);
            if (!isOurs && (!isFree || taking == Taking::OnlyOurs))
                continue;
            store.putLease({name, holder_, isOurs ? lease->takenAt : table.now, table.now});
            kept.insert(name);
        }
    };
    TRY(ledger_.transact(Store::Access::Write, update, leaseWriteTimeout));
    const std::scoped_lock lock(mutex_);
    held_ = std::move(kept);
    heldUntil_ = until;
    return {};
}

Result<bool> Leases::seek(const std::set<std::string>& names) {
    const auto isLacking = [&](const std::string& name) { return !holds(name); };
    std::vector<std::string> lacking;
    std::ranges::copy_if(names, std::back_inserter(lacking), isLacking);
    if (std::ranges::includes(names, held())) {
        if (lacking.empty())
            return false;
        // Read first, to avoid a write when none of the wanted leases is free.
        if (std::ranges::includes(TRY(emptyIfAbsent(heldLeases(ledger_))), lacking))
            return false;
    }
    const std::scoped_lock turn(writing_);
    TRY(write(names, Taking::AlsoFree));
    if (!renewer_.joinable())
        renewer_ = std::jthread([this](const std::stop_token& stop) { keepRenewing(stop); });
    return !std::ranges::all_of(lacking, isLacking);
}

void Leases::keepRenewing(const std::stop_token& stop) {
    std::mutex resting;
    std::condition_variable_any woken;
    std::unique_lock lock(resting);
    while (!woken.wait_for(lock, stop, renewedEvery, [&] { return stop.stop_requested(); })) {
        const std::scoped_lock turn(writing_);
        // Only `seek` takes a lease that has run out, since its holder has to catch up first.
        std::set<std::string> names = held();
        std::erase_if(names, [&](const std::string& name) { return !holds(name); });
        if (!names.empty())
            std::ignore = unlessExhausted([&] { return write(names, Taking::OnlyOurs); });
    }
}

Ledger Leases::under(const std::string& name) const {
    return ledger_.writingOnlyIf([name, holder = holder_](Store& store) {
        const auto isOurs = [&](const LeaseRow& lease) {
            return lease.name == name && lease.holder == holder;
        };
        if (std::ranges::none_of(store.leases().rows, isOurs))
            throw Refusal({ProblemCode::Storage, "another process has taken over " + inQuotes(name)});
    });
}

Result<std::unique_ptr<Leases>> tryLease(const Ledger& ledger, const std::string& name) {
    auto leases = std::make_unique<Leases>(ledger);
    if (!TRY(leases->seek({name})))
        leases.reset();
    return leases;
}

} // namespace stillgreen
