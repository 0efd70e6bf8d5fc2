#include "app/service/pruner.h"

#include "core/ledger/leases.h"

#include <algorithm>

namespace stillgreen::service {

void Pruner::step(const std::shared_ptr<const Configuration>& configuration) {
    using namespace std::chrono_literals;
    const Retention& retention = configuration->retention;
    const Clock::time_point now = Clock::now();
    const bool isDue = retention != applied_ || now >= dueAt_;
    const bool isRunning = pass_.valid() && pass_.wait_for(0s) == std::future_status::timeout;
    if (pass_.valid() && !isRunning)
        trouble_ = pass_.get();
    if (retention == Retention())
        trouble_.clear();
    if (retention == Retention() || !isDue || isRunning)
        return;
    applied_ = retention;
    // Pruning at a twentieth of the retention keeps the ledger within about 5% of its steady size.
    dueAt_ =
        now + std::clamp<Duration>(retention.history.value_or(retention.audit.value_or(0s)) / 20, 10s, 24h);
    // The time is capped by the steady clock, so that a wall clock that jumps ahead cannot prune recent
    // history.
    const Instant trusted =
        std::min(clockNow(), startedAt_ + 2 * std::chrono::ceil<Duration>(now - started_));
    pass_ = std::async(std::launch::async,
                       [this, configuration, trusted] { return pass(*configuration, trusted); });
}

std::string Pruner::pass(const Configuration& configuration, Instant now) const {
    const auto alone = [&]() -> Result<Pruned> {
        TRY(ledger_.requireReadable());
        const std::unique_ptr<Leases> lease = TRY(tryLease(ledger_, "retention"));
        if (!lease)
            return Pruned();
        return applyRetention(ledger_, configuration.retention, configuration.notifications, now,
                              stop_.get_token());
    };
    const Result<Pruned> pruned = emptyIfAbsent(alone());
    if (!pruned) {
        std::string trouble = "the retention could not be applied: " + describe(pruned.error());
        log_(Severity::Warning, trouble);
        return trouble;
    }
    if (pruned->total() > 0 && !stop_.stop_requested())
        log_(Severity::News, "the retention removed " + prunedInWords(*pruned));
    return {};
}

} // namespace stillgreen::service
