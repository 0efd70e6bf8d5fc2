#pragma once

#include "core/reconcile/fleet.h"
#include "core/reconcile/judge.h"

#include <memory>

namespace stillgreen {

/// The governed verdict, told apart from a `healthy` that nothing vouches for.
enum class Standing {
    Unverified, ///< No lane is due, or there is none.
    Attention,
    Healthy,
};

constexpr auto namesOf(Standing /*tag*/) {
    return nameList("unverified", "attention", "healthy");
}

/// Newer receipts are counted up to here, so that an old dashboard costs no more than a fresh one.
inline constexpr std::size_t maxNewerReceiptsCounted = 100;

/// The three answers at one instant, and each lane's part in them. A value that keeps its fleet
/// alive: copy it to any thread.
struct Assessment {
    std::shared_ptr<const Fleet> fleet;
    Instant asOf;
    std::vector<LaneVerdict> lanes; ///< Those that exist at `asOf`, in the fleet's order.

    /// Null if none was observed by `asOf`. The naive answer is then that of a list of last results.
    const Dashboard* dashboard = nullptr;
    std::size_t newerReceipts = 0; ///< Runs that ended after the dashboard was observed.

    Verdict naive = Verdict::Attention;
    Standing standing = Standing::Unverified;

    /// When time alone would next change a lane's state, so that this cannot go stale unnoticed.
    Instant holdsUntil = never;

    Verdict governed() const {
        return standing == Standing::Attention ? Verdict::Attention : Verdict::Healthy;
    }
    Verdict recencyOnly() const { return dashboardIsStale() ? Verdict::Attention : naive; }
    bool isFalseGreen() const { return naive == Verdict::Healthy && governed() == Verdict::Attention; }
    bool dashboardIsStale() const;

    /// The next instant at which any reason or answer can differ: an event of the fleet, or a deadline.
    Instant nextChange() const;

    std::size_t count(LaneState state) const;
    std::size_t troubleCount() const { return count(LaneState::Attention) + count(LaneState::Missing); }
    std::size_t dueCount() const { return lanes.size() - count(LaneState::NotDue); }

    /// Null if no such lane exists at `asOf`.
    const LaneVerdict* lane(std::string_view id) const;
};

/// Judges the lanes named in `only`, or all of them.
[[nodiscard]] Assessment assess(std::shared_ptr<const Fleet> fleet, Instant asOf,
                                std::span<const std::string> only = {});

/// What a list of last results shows for a lane: green unless its last finished run, however old,
/// did not succeed.
[[nodiscard]] bool lastResultLooksGreen(const Lane& lane, Instant asOf);

} // namespace stillgreen
