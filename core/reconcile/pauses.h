#pragma once

#include "core/reconcile/lane.h"

namespace stillgreen {

/// A lane's pauses and maintenance windows, as they were known at one instant.
class Pauses {
public:
    Pauses(const Lane& lane, Instant asOf) : lane_(lane), asOf_(asOf) {}

    struct Cover {
        Instant until;
        bool isMaintenance = false;
    };

    bool isEmpty() const { return lane_.pauses().empty() && !lane_.hasMaintenance(); }
    /// The pause that covers `instant`, or else the maintenance window that does.
    std::optional<Cover> covering(Instant instant) const;
    /// The first instant, from `instant` on, that no pause or window covers.
    Instant endOf(Instant instant) const;
    /// When a pause or a window next begins after `instant`, or `never`.
    Instant nextStart(Instant instant) const;

private:
    const Lane& lane_;
    Instant asOf_;
};

/// Refuses settings whose maintenance windows would excuse every due time after `from`. The problem's path is
/// `maintenance`.
[[nodiscard]] Result<void> requireUnexcusedDueTime(const LaneSettings& settings, Instant from);

} // namespace stillgreen
