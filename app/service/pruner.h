#pragma once

#include "app/service/configuration.h"
#include "app/service/poller.h"

#include <future>

namespace stillgreen::service {

/// Prunes the ledger to its retention at intervals, on a thread of its own. Only one thread may call it.
class Pruner {
public:
    Pruner(Ledger ledger, Log log) : ledger_(std::move(ledger)), log_(std::move(log)) {}
    Pruner(const Pruner&) = delete;
    Pruner& operator=(const Pruner&) = delete;
    ~Pruner() { stop_.request_stop(); }

    /// Begins a pass if one is due, and returns at once.
    void step(const std::shared_ptr<const Configuration>& configuration);

    /// Why the last pass failed. Empty if it did not.
    const std::string& trouble() const { return trouble_; }

private:
    using Clock = std::chrono::steady_clock;

    /// Returns why it failed, or empty text.
    std::string pass(const Configuration& configuration, Instant now) const;

    Ledger ledger_;
    Log log_;
    Instant startedAt_ = clockNow();
    Clock::time_point started_ = Clock::now();
    Clock::time_point dueAt_ = started_;
    Retention applied_;
    std::stop_source stop_;
    std::string trouble_;
    std::future<std::string> pass_;
};

} // namespace stillgreen::service
